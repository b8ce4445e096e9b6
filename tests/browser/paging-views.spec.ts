import type { Locator, Page } from "@playwright/test";
import axe from "axe-core";
import { expect, test } from "./fixtures";
import { button, drop, inspector, pane, playhead, settled, violations } from "./workbench";

const view = (page: Page, name: string) => button(page.getByRole("group", { name: "View" }), name).click();
const toEnd = (page: Page) => page.getByRole("slider", { name: "Time" }).press("End");
const row = (within: Locator, name: string | RegExp) =>
  within.getByRole("row").filter({ has: within.page().getByRole("rowheader", { name, exact: true }) });
const cells = (within: Locator, name: string) => row(within, name).getByRole("cell");

async function openBelady(page: Page, viewId: string): Promise<void> {
  await page.goto(`./#v=1&s=belady&t=0&view=${viewId}`);
  await settled(page);
}

/** Opens a scenario of the given tables, and goes to its end. */
async function open(page: Page, viewId: string, tables: string): Promise<void> {
  await openBelady(page, viewId);
  await drop(page, "own.toml", Buffer.from(`version = 1\nlab = "paging"\ntitle = "Own"\n${tables}`));
  await expect(page).toHaveURL(/z=/);
  await expect(page.getByRole("heading", { name: "Can more memory mean more faults?" })).toBeHidden();
  await settled(page);
  await toEnd(page);
}

const typed = (string: string) =>
  `workload = { kind = "string", string = "${string}" }\nclient = { frames = 2 }\n`;
const variant = (name: string, level: string, rest = "") =>
  `[[variants]]\nname = "${name}"\npolicy = "lru"\nset = { "raid.level" = "${level}" }\n${rest}\n`;
const FAILS = "events = [{ at_s = 0.0001, fail_server = 1 }]";
const SHORT = typed("1 2w 3 4w 1 2 3 4");
const HEALTHY_AND_FAILED = SHORT + variant("healthy", "raid5") + variant("failed", "raid5", FAILS);
const CROWD = `client = { threads = 64 }\nworkload = { kind = "zipf", pages = 30, references = 60 }\n${variant("many", "none")}`;

test("the table hides what is to come, seeks by column, and ends on Belady's 9 and 10 faults", async ({
  page,
}) => {
  await openBelady(page, "table");
  const [three, four] = [pane(page, 1), pane(page, 2)];
  await button(three, "Reference 4: 4").click();
  await expect(cells(three, "Frame 0")).toHaveText(["1", "1", "1", "4", ...Array(8).fill("")]);
  await expect(cells(three, "Victim").nth(3)).toHaveText("1");
  await expect(three).toContainText("Next: 1. Hit or fault?");
  await page.keyboard.press("ArrowRight");
  await expect(button(three, "Reference 5: 1")).toHaveAttribute("aria-current", "step");
  await toEnd(page);
  await expect(cells(three, "Faults").last()).toHaveText("9");
  await expect(cells(four, "Faults").last()).toHaveText("10");
  await expect(cells(four, "Fault or hit")).toHaveText([..."FFFF··FFFFFF"]);
});

test("the table marks write-backs, and a long run is offered a short one", async ({ page }) => {
  await open(page, "table", SHORT + variant("one", "none"));
  await expect(cells(pane(page, 1), "Write-backs")).toHaveText([..."00011222"]);
  await expect(cells(pane(page, 1), "Victim").nth(3)).toHaveText("2, written back");
  await open(page, "table", CROWD);
  await expect(pane(page, 1)).toContainText("This run has 64 threads");
  await page.getByRole("button", { name: /^Open “Belady/ }).click();
  await expect(pane(page, 2).getByRole("table", { name: "Reference string" })).toBeVisible();
});

test("frames stand in the policy's order, and open a page's history", async ({ page }) => {
  await open(page, "frames", typed("7 8w 7") + variant("lru", "none"));
  const frames = pane(page, 1).getByRole("list", { name: "Frames of thread 0" }).getByRole("button");
  await expect(frames).toHaveText([/^next victim.*8.*dirty/, /^frame 0.*7.*clean/]);
  await frames.first().click();
  await expect(inspector(page)).toContainText(/Page “?8/);
});

test("64 slices are a dense picture that keys can walk", async ({ page }) => {
  await open(page, "frames", CROWD);
  await expect(pane(page, 1).getByRole("table", { name: "Slices" }).getByRole("rowheader")).toHaveCount(64);
  await expect(pane(page, 1)).toContainText("Next victim of thread 0");
  const picture = pane(page, 1).getByRole("button", { name: "Frame cache" });
  await picture.press("ArrowRight");
  await picture.press("ArrowRight");
  await expect(pane(page, 1)).toContainText("Number 2 in line of thread 0");
  await expect(page).toHaveURL(/sel=page/);
});

test("parity rotates under RAID 5 only, and RAID 0 loses pages with a server", async ({ page }) => {
  await open(
    page,
    "stripes",
    SHORT + variant("four", "raid4") + variant("five", "raid5") + variant("zero", "raid0", FAILS),
  );
  const parityColumns = (position: number) =>
    pane(page, position)
      .getByRole("img", { name: /^parity/ })
      .evaluateAll((all) => all.map((piece) => piece.closest("td")?.cellIndex).sort());
  await expect.poll(() => parityColumns(1)).toEqual([4, 4, 4, 4]);
  expect(await parityColumns(2)).toEqual([1, 2, 3, 4]);
  await expect(pane(page, 3).getByRole("button", { name: "Server 1, failed" })).toBeVisible();
  await expect(
    pane(page, 3)
      .getByRole("img", { name: /^stripe 1, 1 KiB, missing/ })
      .first(),
  ).toBeVisible();
  await expect(pane(page, 3).getByRole("cell", { name: "lost" }).first()).toBeVisible();
});

test("time lines share a scale, show the timeout, and step from fault to fault", async ({ page }) => {
  await open(page, "fault", HEALTHY_AND_FAILED);
  const span = (position: number, line: string, name: RegExp) =>
    row(pane(page, position), line).getByRole("img", { name });
  await expect(span(2, "Client", /^timeout: 100 µs/)).toBeVisible();
  await expect(span(2, "Server 1", /^no reply:/)).toBeVisible();
  await expect(span(1, "Client", /^timeout/)).toHaveCount(0);
  const width = async (position: number) =>
    (await span(position, "Client", /^requests:/).boundingBox())?.width ?? 0;
  expect(await width(1)).toBeGreaterThan(10);
  expect(await width(1)).toBeCloseTo(await width(2), 0);

  await expect(button(pane(page, 2), "Next fault")).toBeDisabled();
  const end = await playhead(page);
  await button(pane(page, 2), "Previous fault").click();
  await expect(pane(page, 2)).toContainText("Fault 7 on page 3");
  expect(await playhead(page)).toBeLessThan(end);
});

test("one click brings a repair, whose rows XOR to the rebuilt one", async ({ page }) => {
  await openBelady(page, "fault.repair");
  await button(pane(page, 1), "Use RAID 5 on three servers and fail server 0").click();
  const table = pane(page, 1).getByRole("table", { name: "XOR" });
  await table.getByRole("button", { pressed: false }).first().click();
  const chosen = (
    await table.getByRole("button").evaluateAll((all) => all.map((one) => one.ariaPressed))
  ).indexOf("true");
  const rows = await Promise.all(
    (await row(table, /of server/).all()).map((each) => each.getByRole("cell").allInnerTexts()),
  );
  const bytes = rows.map((texts) => texts.slice(0, -1).map((hex) => Number.parseInt(hex, 16)));
  const [first = [], second = [], rebuilt = []] = bytes;
  expect(bytes).toHaveLength(3);
  expect(rebuilt.some((byte) => byte > 0)).toBe(true);
  expect(first.map((byte, i) => byte ^ (second[i] ?? 0))).toEqual(rebuilt);
  expect(rows.map((texts) => Number.parseInt(texts.at(-1) ?? "", 2))).toEqual(
    bytes.map((each) => each[chosen]),
  );
});

test("a pointer's fields make up its address, and its prefix names the server", async ({ page }) => {
  await open(page, "fault.pointer", SHORT + variant("five", "raid5"));
  await pane(page, 1).getByRole("combobox", { name: "Request" }).selectOption("2");
  const fields = pane(page, 1).getByRole("table", { name: "Fields" });
  const digits = (await fields.locator("code").allInnerTexts()).join("").replaceAll(":", "");
  expect(digits).toMatch(/^[0-9a-f]{32}$/);
  expect((await pane(page, 1).locator(".address").innerText()).replace(/[:\s]/g, "")).toBe(digits);
  await expect(pane(page, 1).locator(".routed")).toHaveText(/^(\w{4}:){3}0002:$/);
});

test("fault curves show the anomaly, and set local memory by key and by pointer", async ({ page }) => {
  await openBelady(page, "curves");
  const memory = pane(page, 1).getByRole("slider", { name: "Local memory" });
  await expect(memory).toHaveAttribute("aria-valuetext", /^3 frames.*; FIFO 9;.*Optimum 7/);
  await memory.press("ArrowRight");
  await expect(memory).toHaveAttribute("aria-valuetext", /^4 frames.*; FIFO 10;.*Optimum 6/);
  await memory.press("Home");
  await memory.press("Enter");
  await expect(pane(page, 1)).toHaveAccessibleName(/1 frame/);
  const box = await memory.boundingBox();
  await memory.click({ position: { x: (box?.width ?? 0) - 3, y: 40 } });
  await expect(pane(page, 1)).toHaveAccessibleName(/5 frames/);
  await expect(pane(page, 2)).toHaveAccessibleName(/4 frames/);
});

test("throughput drops past the cores, and the trade-off switches the level", async ({ page }) => {
  await open(page, "threads", SHORT + variant("plain", "none"));
  const rate = async (threads: number) =>
    Number(await cells(pane(page, 1), `${threads}`).first().textContent());
  expect(await rate(8)).toBeGreaterThan(6 * (await rate(1)));
  expect(await rate(9)).toBeLessThan(await rate(8));
  await expect(pane(page, 1)).toContainText("8 cores");

  await view(page, "Trade-off");
  await expect(cells(pane(page, 1), "RAID 0")).toHaveText([/×/, "pages lost", "1.00×", "0"]);
  await expect(cells(pane(page, 1), "RAID 1")).toHaveText([/×/, /×/, "4.00×", "3"]);
  await expect(cells(pane(page, 1), "RAID 5")).toHaveText([/×/, /×/, "1.33×", "1"]);
  await button(pane(page, 1).getByRole("table"), "RAID 5").click();
  await view(page, "Stripes");
  await expect(pane(page, 1)).toContainText("RAID 5 stores 1.33× the data and survives 1 failure.");
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing in any view in the ${colorScheme} theme`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await open(page, "frames", SHORT + variant("failed", "raid5", FAILS));
    await page.evaluate(axe.source);
    for (const name of ["Frames", "Table", "Stripes", "Fault", "Repair", "Pointer", "Curves", "Trade-off"]) {
      if (name === "Repair" || name === "Pointer") await button(pane(page, 1), name).click();
      else await view(page, name);
      await expect(pane(page, 1).locator(".sheet-body :is(table, ol)")).toBeAttached();
      expect(await violations(page), name).toEqual([]);
    }
  });
}
