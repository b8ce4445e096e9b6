// What a user came for is on the screen: not cut off, below the fold or behind another tab.
import type { Locator, Page } from "@playwright/test";
import { expect, test } from "./fixtures";
import { button, drop, goTo, openPaused, pane, settled, table } from "./workbench";

/** How far each of these elements would have to scroll sideways. */
const cutOff = (all: Locator) =>
  all.evaluateAll((elements) => Math.max(...elements.map((one) => one.scrollWidth - one.clientWidth)));

async function openTextbook(page: Page, policies: string[]): Promise<void> {
  const text = `version = 1
lab = "paging"
title = "Textbook, ${policies.length}"
show = ${JSON.stringify(policies)}
client = { frames = 3 }
workload = { kind = "string", string = "7 0 1 2 0 3 0 4 2 3 0 3 2 1 2 0 1 7 0 1" }
variants = [${policies.map((name) => `{ name = "${name}" }`)}]`;
  await drop(page, "textbook.toml", Buffer.from(text));
  await expect(page.getByRole("button", { name: /^Reference 20/ })).toHaveCount(
    policies.length === 2 ? 2 : 1,
  );
  await settled(page);
  await page.keyboard.press("End");
}

test("the textbook's three policies share one table, with every column and each total", async ({ page }) => {
  await page.goto("./#v=1&s=belady&t=0&view=table");
  await settled(page);
  await openTextbook(page, ["fifo", "lru", "opt"]);
  await expect(page.locator(".references .whose strong")).toHaveText(["15 faults", "12 faults", "9 faults"]);
  expect(await cutOff(page.locator(".sheet-scroll"))).toBe(0);

  await page.setViewportSize({ width: 390, height: 844 });
  await openTextbook(page, ["fifo", "lru"]);
  const totals = pane(page, 1).locator(".references .total td");
  await expect(totals).toHaveText([...Array(19).fill(""), "15"]);
  expect(await cutOff(page.locator(".sheet-scroll"))).toBe(0);
});

test("the fault curves have one title, and a name for each axis", async ({ page }) => {
  await page.goto("./#v=1&s=belady&t=0&view=curves");
  await expect(pane(page, 1).locator(".keyed-chart > p > strong")).toHaveCSS("font-weight", "400");
  await expect(pane(page, 1).locator(".caption strong")).toHaveCSS("font-weight", "600");
});

test("a table of all variants does not hide the next work's own controls", async ({ page }) => {
  await openPaused(page, 10);
  await table(page);
  // The explorer takes the picture away between the two labs.
  await goTo(page, "Trace explorer");
  await goTo(page, "Coherence");
  const writer = page
    .locator(".dock")
    .getByRole("button", { name: /Writer/ })
    .first();
  await expect(writer).toBeVisible();

  const scenario = page.getByRole("combobox", { name: "Scenario" });
  await table(page);
  await scenario.selectOption("two-writers");
  await expect(writer).toBeVisible();
});

test("the explorer starts with its findings and cuts off no remark, and Live keeps its timeline", async ({
  page,
}) => {
  await page.setViewportSize({ width: 1280, height: 600 });
  await page.goto("./#v=1&s=streamcluster&page=traces");
  await page
    .getByRole("button", { name: /database/i })
    .first()
    .click();
  const findings = page.getByRole("complementary", { name: "Findings" });
  await expect(findings.getByRole("heading").first()).toHaveText("Findings");
  await expect(findings.getByRole("listitem").nth(1)).toBeInViewport({ ratio: 1 });
  await button(page, "Decide").click();
  await expect(page.locator(".what-if .remark:not(:empty)").first()).toBeVisible();
  expect(await cutOff(page.locator(".scrolled"))).toBe(0);

  await goTo(page, "Live");
  await expect(page.locator(".live .over-time")).toBeInViewport({ ratio: 1 });
});
