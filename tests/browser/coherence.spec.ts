import type { Page } from "@playwright/test";
import axe from "axe-core";
import { expect, test } from "./fixtures";
import { button, drop, headline, inspector, pane, settled, table, violations } from "./workbench";

async function open(page: Page, scenario: string, rest = "t=0"): Promise<void> {
  await page.goto(`./#v=1&s=${scenario}&lab=coherence&${rest}`);
  await settled(page);
}

/** A figure at the foot of a pane. */
const figure = (page: Page, position: number, name: string) =>
  pane(page, position).locator(".figures > div", { hasText: name }).locator("strong");

const dropText = (page: Page, name: string, text: string) => drop(page, name, Buffer.from(text));

test("the sockets study names where BI overtakes message passing, and the run there agrees", async ({
  page,
}) => {
  await open(page, "pagerank-2");
  await expect(headline(page)).toContainText("faster with message passing");
  await button(page, "Find where BI takes the lead").click();
  const landmark = await page.locator(".landmark").textContent({ timeout: 60_000 });
  const [scheme, count] = landmark?.split(" leads from ") ?? [];
  const sockets = Number(count);
  await expect(page.getByText(`${scheme} overtakes message passing at ${sockets} sockets`)).toBeVisible();
  await page.evaluate(axe.source);
  expect(await violations(page)).toEqual([]);

  const picker = page.getByRole("slider", { name: "Sockets, against run time" });
  for (let at = 2; at < sockets; at++) await picker.press("ArrowRight");
  await picker.press("Enter");
  await expect(page.getByRole("combobox", { name: "Sockets" })).toHaveValue(`${sockets}`);
  await expect(headline(page)).toHaveText(/(faster|as fast) with BI/);
});

test("a stalled socket holds memory back until it resumes", async ({ page }) => {
  await open(page, "hash-table");
  const bi = page.getByRole("region", { name: /^Pane \d: BI(, .*stall.*)?$/ });
  const heldAtEnd = async () => {
    await settled(page);
    await page.getByRole("slider", { name: "Time" }).press("End");
    await expect(bi).toContainText("whole run");
    const [amount, unit = ""] = (
      await bi.locator(".figures > div", { hasText: "Held back" }).locator("strong").innerText()
    ).split(" ");
    return Number(amount?.replace(",", "")) * 1024 ** ["B", "KiB", "MiB"].indexOf(unit);
  };
  const toggleAfter = async (presses: number, name: RegExp) => {
    await page.getByRole("slider", { name: "Time" }).press("Home");
    for (let press = 0; press < presses; press++) await page.keyboard.press("PageDown");
    await button(bi, "Socket 1").press("Enter");
    const before = await bi.locator(".remarks").allInnerTexts();
    await inspector(page).getByRole("button", { name }).click();
    await expect.poll(() => bi.locator(".remarks").allInnerTexts()).not.toEqual(before);
  };
  const usual = await heldAtEnd();
  await toggleAfter(1, /^Stall from/);
  const stalled = await heldAtEnd();
  expect(stalled).toBeGreaterThan(3 * usual);
  await toggleAfter(3, /^Resume from/);
  expect(await heldAtEnd()).toBeLessThan(stalled / 2);

  await bi.getByRole("button", { name: "Settings of" }).click();
  await page.getByRole("switch", { name: "Delay reuse" }).click();
  await expect(page.getByText("1 safeguard off")).toBeVisible();
  await page.evaluate(axe.source);
  expect(await violations(page)).toEqual([]);
});

test("a sampled trace gives lower bounds, and one without reads and writes says so", async ({ page }) => {
  const rows = (period: number) =>
    [
      "time_us,thread,address,op,period",
      ...["1,0x40,R", "0,0x40,W", "1,0x40,R", "1,0x40,R"].map((row, i) => `${10 * i},${row},${period}`),
    ].join("\n");
  const dropped = async (name: string, text: string) => {
    await dropText(page, name, text);
    await expect(inspector(page).getByRole("heading", { name })).toBeVisible();
    await page.getByRole("slider", { name: "Time" }).press("End");
  };
  await open(page, "list");
  await dropped("whole.csv", rows(1));
  await expect(figure(page, 1, "Stale reads")).toHaveText("2");
  await dropped("sampled.csv", rows(1000));
  await expect(figure(page, 1, "Stale reads")).toHaveText("≥ 2");
  await button(page, "Stale reads").click();
  await expect(pane(page, 1)).toContainText("≥ 2 stale reads");
  await expect((await table(page)).getByRole("row", { name: /^No coherence/ })).toContainText("≥ 2");
  await page.evaluate(axe.source);
  expect(await violations(page)).toEqual([]);

  await button(page, "Replay it in the page placement lab").click();
  await button(page, "Replay it in the coherence lab").click();
  await expect(headline(page)).toContainText("at least 2 stale reads");

  await dropText(page, "blind.csv", "time_us,thread,address\n0,0,0x40\n10,1,0x40\n");
  await expect(headline(page)).toHaveText("This trace cannot show stale reads.");
  await expect(pane(page, 1)).toContainText("does not show both reads and writes");
});

test("a dropped edge list is ranked, and a malformed one names its line", async ({ page }) => {
  await open(page, "list");
  await dropText(page, "star.txt", "# FromNodeId\tToNodeId\n1\t7\n2\t7\n3\t7\n7\t3\n");
  await button(page, "Ranks").click();
  await expect(pane(page, 2).getByRole("table", { name: "Highest final ranks" }).getByRole("row")).toHaveText(
    [
      /Vertex/,
      // Vertices 1 and 2 get 0.15/4 each, and r7 = 0.0375 + 0.85 (0.075 + 0.0375 + 0.85 r7).
      "70.479730",
      "30.445270",
      "10.037500",
      "20.037500",
    ],
  );
  await dropText(page, "torn.txt", "# FromNodeId\tToNodeId\n1\t7\n2\t7\n3\tseven\n7\t3\n");
  await expect(page.getByRole("alert")).toContainText("Line 4");
});

test("a million edges show progress, leave the page alive, and can be cancelled", async ({ page }) => {
  await open(page, "list");
  const before = await headline(page).innerText();
  // Rank creeps along a chain, so the run has many iterations to go when it is cancelled.
  const edges = Array.from({ length: 1e6 }, (_, i) => `${i >> 3}\t${(i >> 3) + 1 + (i & 7)}`);
  const buffer = Buffer.from(`# FromNodeId\tToNodeId\n${edges.join("\n")}\n`);
  await page
    .locator("input[type=file]")
    .first()
    .setInputFiles({ name: "large.txt", mimeType: "text/plain", buffer });
  const progress = page.getByRole("progressbar", { name: "Computing the runs" });
  await expect(progress).toHaveAttribute("value", /^0\.\d/);
  await button(page, "Over time").click();
  await expect(page.getByRole("combobox", { name: "Metric" })).toBeVisible();
  await button(page, "Cancel").click();
  await expect(progress).toBeHidden();
  await settled(page);
  await expect(headline(page)).toHaveText(before);
});
