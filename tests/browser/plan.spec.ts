import type { Page } from "@playwright/test";
import axe from "axe-core";
import { expect, test } from "./fixtures";
import { button, drop, fitsAPhone, goTo, headline, openPaused, pane, settled, violations } from "./workbench";

const cpus = (first: number) => Array.from({ length: 48 }, (_, at) => first + at).join(" ");
const DUAL_EPYC = `available: 2 nodes (0-1)
node 0 cpus: ${cpus(0)} ${cpus(96)}
node 0 size: 386000 MB
node 0 free: 2000 MB
node 1 cpus: ${cpus(48)} ${cpus(144)}
node 1 size: 386000 MB
node 1 free: 380000 MB
node distances:
node   0   1
  0:  10  32
  1:  32  10
`;

const options = (page: Page) => page.getByRole("region", { name: "Options" }).getByRole("listitem");
const chosen = (page: Page) => page.getByRole("region", { name: "The chosen option" });
const launch = (page: Page) => chosen(page).getByRole("region", { name: "Launch", exact: true });

async function openPlan(page: Page): Promise<void> {
  await page.goto("./#v=1&page=plan");
  await expect(headline(page)).toContainText("tokens/s");
}

test("a 40 GB model on a dual EPYC is planned, its two best options open in the lab, and links restore both", async ({
  page,
  context,
}) => {
  await openPaused(page, 5);
  await goTo(page, "Plan");
  await page.getByRole("combobox", { name: "Host" }).selectOption({ label: "EPYC, NPS4" });
  await page.getByLabel("Size of the weights").fill("40GB");
  await expect(page.getByRole("region", { name: "Assumptions" })).toContainText("8 nodes");
  await expect(headline(page)).toHaveText(/^A copy on each node: about [\d.]+ tokens\/s\.$/);
  const title = await headline(page).innerText();
  const best = await Promise.all([0, 1].map((at) => options(page).nth(at).locator("strong").allInnerTexts()));
  await options(page).getByRole("button", { name: "Interleaved" }).click();
  await expect(launch(page)).toContainText("dd if=model.gguf iflag=nocache count=0");
  await expect(launch(page)).toContainText("numactl --interleave=all -- llama-server");

  await button(page, "Share").click();
  const link = await page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
  await page.keyboard.press("Escape");
  await button(page, "Compare the two best in the lab").click();
  await settled(page);
  for (const [at, [name]] of best.entries()) await expect(pane(page, at + 1)).toContainText(name ?? "");
  const verdict = await headline(page).innerText();
  const lead = Number(best[0]?.[1]) / Number(best[1]?.[1]);
  expect(Number(verdict.match(/^“A copy on each node” is ([\d.]+)× as fast/)?.[1])).toBeCloseTo(lead, 1);

  const other = await context.newPage();
  await other.goto(page.url());
  await expect(headline(other)).toHaveText(verdict);
  await other.goto(link);
  await page.goBack();
  for (const each of [page, other]) {
    await expect(headline(each)).toHaveText(title);
    await expect(each.getByLabel("Size of the weights")).toHaveValue("40GB");
    await expect(chosen(each).getByRole("heading", { level: 2 })).toHaveText("Interleaved");
  }
});

test("a dropped host is planned within its free memory, and naming its CPU ends the assumption", async ({
  page,
}) => {
  await openPlan(page);
  await drop(page, "numactl.txt", Buffer.from(DUAL_EPYC));
  await expect(headline(page)).toContainText("at an assumed bandwidth");
  await page.getByRole("combobox", { name: "CPU" }).fill("EPYC 9454");
  await expect(headline(page)).toHaveText(/^One socket: about [\d.]+ tokens\/s\.$/);
  await expect(launch(page)).toContainText(
    "--cpunodebind=1 --preferred=1 -- llama-server --model model.gguf --threads 48",
  );
  await expect(options(page).filter({ hasText: /^A copy on each node/ })).toContainText("little room");
  await page.getByRole("switch", { name: "Assume an empty host" }).click();
  await expect(headline(page)).toContainText("A copy on each node");

  await page.evaluate(axe.source);
  expect(await violations(page)).toEqual([]);
  await page.setViewportSize({ width: 390, height: 800 });
  await fitsAPhone(page);
  expect(await page.getByRole("main").evaluate((main) => main.scrollWidth)).toBe(390);
});

test("a wrong figure is refused at its field, and each workload keeps its own", async ({ page }) => {
  await openPlan(page);
  await page.getByLabel("Size of the weights").fill("70B");
  await expect(page.getByRole("alert")).toContainText("count of parameters");
  await expect(page.getByLabel("Size of the weights")).toHaveAttribute("aria-invalid", "true");

  await button(page, "Database").click();
  await page.getByLabel("Buffer pool size").fill("500 GiB");
  await expect(options(page).filter({ hasText: "No tuning" })).toContainText("fills a node");
  await expect(options(page).filter({ hasText: /^One socket/ })).toContainText("does not fit");
  await options(page).getByRole("button", { name: "Interleaved" }).click();
  await button(page, "systemd").click();
  await expect(launch(page)).toContainText("NUMAPolicy=interleave");

  await button(page, "OpenMP").click();
  await expect(launch(page)).toContainText("OMP_PLACES=cores");
  await button(chosen(page), "No tuning").click();
  await expect(headline(page)).toContainText("“Split by node” is");
  await page.goBack();
  await button(page, "LLM").click();
  await expect(page.getByLabel("Size of the weights")).toHaveValue("70B");
});
