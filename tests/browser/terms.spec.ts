// Figures and terms explain themselves where they stand.
import { expect, test } from "./fixtures";
import { onCard, openPaused, pane } from "./workbench";

test.use({ hasTouch: true });

test("a figure explains itself to a pointer, a keyboard and a finger", async ({ page }) => {
  await openPaused(page, 10);
  const tooltip = page.locator(".tooltip");
  const imbalance = pane(page, 1).getByText("Load imbalance");
  await expect(imbalance).toHaveAccessibleDescription(/0% is even/);

  await imbalance.hover();
  await expect(tooltip).toContainText("0% is even");
  await page.mouse.move(0, 0);
  await expect(tooltip).toHaveCount(0);

  await imbalance.focus();
  await page.keyboard.press("Tab");
  await expect(tooltip).toContainText("Instructions per cycle");
  await page.keyboard.press("Escape");
  await expect(tooltip).toHaveCount(0);

  await imbalance.tap();
  await expect(tooltip).toContainText("0% is even");
  await page.touchscreen.tap(...(await onCard(pane(page, 1), 0, 0.8, 0.12)));
  await expect(tooltip).toHaveText(/^The share of all memory requests/);
});
