import type { Page } from "@playwright/test";
import axe from "axe-core";
import { expect, test } from "./fixtures";
import { button, inspector, pane, settled, violations } from "./workbench";

const dock = (page: Page) => page.getByRole("region", { name: "Timeline" });
const view = (page: Page, name: string) => button(page.getByRole("group", { name: "View" }), name).click();
const order = (page: Page) => page.getByRole("list", { name: "Order of steps" }).getByRole("button");
const lastStep = (page: Page, position: number) => pane(page, position).locator(".last-step");
const cache = (page: Page, socket: number) =>
  pane(page, 1).getByRole("img", { name: `Socket ${socket} cache` });

async function openList(page: Page, rest = "t=0"): Promise<void> {
  await page.goto(`./#v=1&lab=coherence&s=list&${rest}`);
  await settled(page);
}

test("a reader is stepped into freed memory, and under BI the same steps are safe", async ({ page }) => {
  await openList(page, "t=0&play=1");
  await button(pane(page, 2), "Remove BI").click();
  await button(page, "Start over").click();
  await expect(order(page)).toHaveCount(0);
  for (let step = 0; step < 3; step++) await button(page, "Reader").click();
  // All in one task, so that none of these steps is on screen when the next is picked.
  await button(page, "Writer").evaluate((writer: HTMLElement) => {
    for (let step = 0; step < 11; step++) writer.click();
  });
  await page.keyboard.press("2");
  await expect(order(page)).toHaveText([..."RRRWWWWWWWWWWWR"]);
  await expect(lastStep(page, 1)).toContainText("Dangling reference");
  await expect(cache(page, 1)).toHaveAccessibleName(/A: 10, points to B, stale for .*B: 30.*free/);

  await page.keyboard.press("Control+z");
  await expect(lastStep(page, 1)).toContainText("Writer: Frees B");
  await page.keyboard.press("Control+Shift+z");
  await expect(lastStep(page, 1)).toContainText("Dangling reference");
  await expect(page).toHaveURL(/t=0\.00015/);
  await page.reload();
  await expect(lastStep(page, 1)).toContainText("Dangling reference");

  await button(pane(page, 1), "Scheme: No coherence").click();
  await page
    .getByRole("dialog", { name: "Scheme:" })
    .getByRole("button", { name: /^BI.*once in each period/ })
    .click();
  await expect(lastStep(page, 1)).toContainText("B is freed but held back");
  await expect(lastStep(page, 1)).not.toContainText("Dangling reference");
  await expect(pane(page, 1).locator(".figures > div", { hasText: "Dangling" }).locator("strong")).toHaveText(
    "0",
  );
  await expect(pane(page, 1)).toContainText(/B is held back: .*quiesce/);

  await view(page, "Clocks");
  await expect(pane(page, 1)).toContainText("min(0, 0) − 2 = −2");
  await button(page, "Clock").click();
  await expect(
    pane(page, 1).getByRole("img", { name: /Socket 1 is at tick 1, quiesced at 0; 1 reader active/ }),
  ).toBeVisible();
  await expect(pane(page, 1).getByRole("row", { name: /^B/ })).toContainText("freed at tick 0");

  // Taking over in the middle drops what lay ahead.
  await inspector(page)
    .getByRole("button", { name: /^2 Reader/ })
    .click();
  await button(page, "Writer").click();
  await expect(order(page)).toHaveText([..."RRW"]);
});

test("Find a bug plays a failure without coherence, finds none in BI, and one with a safeguard off", async ({
  page,
}) => {
  await openList(page);
  await button(dock(page), "Find a bug").click();
  const found = page.getByRole("list", { name: "What the search found" });
  await expect(found).toContainText(/BI: all [\d,]+ states searched, and none fails/);
  await expect(button(page, "Pause")).toBeVisible();
  await button(found, "Read of the wrong type").click();
  await expect(order(page).last()).toHaveAccessibleName(/Read of the wrong type/);
  await order(page).last().click();
  await expect(lastStep(page, 1)).toContainText("Read of the wrong type");

  await view(page, "Find a bug");
  await expect(pane(page, 2)).toContainText("No order of steps fails.");
  await pane(page, 2).getByRole("switch", { name: "Delay reuse" }).click();
  await pane(page, 2)
    .getByRole("button", { name: /^Play .*Dangling reference/ })
    .click();
  await expect(button(found.getByRole("listitem").last(), "Dangling reference")).toHaveAttribute(
    "aria-pressed",
    "true",
  );
  await order(page).last().click();
  await expect(lastStep(page, 2)).toContainText("Dangling reference");
});

test("the step-by-step views pass axe", async ({ page }) => {
  await page.addInitScript(axe.source);
  await openList(page);
  await page
    .getByRole("button", { name: /^Step \d+: Reader, .*Dangling/ })
    .first()
    .click();
  await expect(lastStep(page, 1)).toContainText("Dangling reference");
  expect(await violations(page)).toEqual([]);
  await view(page, "Clocks");
  await expect(pane(page, 1)).toContainText("keeps no clocks");
  expect(await violations(page)).toEqual([]);
  await view(page, "Find a bug");
  await expect(pane(page, 1)).toContainText("It can fail in");
  expect(await violations(page)).toEqual([]);
});

test("a socket can be stalled between two steps, and then does not quiesce", async ({ page }) => {
  await openList(page);
  await button(page, "Start over").click();
  await expect(order(page)).toHaveCount(0);
  await button(page, "Clock").click();
  await expect(order(page)).toHaveCount(1);
  await view(page, "Rack");
  await button(pane(page, 2), "Socket 1").press("Enter");
  await inspector(page)
    .getByRole("button", { name: /^Stall from/ })
    .click();
  await expect(button(inspector(page), "Resume from the next step")).toBeVisible();
  await button(page, "Clock").click();
  await view(page, "Clocks");
  await expect(pane(page, 2)).toContainText("min(2, 1) − 2 = −1");
});
