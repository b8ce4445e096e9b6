// The header's two menus.
import axe from "axe-core";
import { expect, test } from "./fixtures";
import { button, fitsAPhone, goTo, headline, openPaused, violations } from "./workbench";

test("two menus lead to every page, by keyboard, on a projector and on a phone", async ({ page }) => {
  await openPaused(page, 10);
  const listed = page.getByRole("dialog").getByRole("button");

  await test.step("by keyboard", async () => {
    await button(page, "Learn: Page placement").press("Enter");
    await expect(button(page, "Page placement")).toBeFocused();
    await expect(listed).toContainText(["Page placement", "Persistence", "Lessons"]);
    await page.evaluate(axe.source);
    expect(await violations(page)).toEqual([]);
    await page.keyboard.press("Escape");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await expect(button(page, "Diagnose")).toBeFocused();
    await expect(listed).toHaveText(["Diagnose", "Trace explorer", "Live", "Plan"]);
    await page.keyboard.press("ArrowUp");
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL(/plan/);
    await expect(button(page, "Examine your system: Plan")).toBeFocused();
  });

  await test.step("after a click in a menu, Space still belongs to the player", async () => {
    await goTo(page, "Page placement");
    await expect(button(page, "Play")).toBeVisible();
    await page.keyboard.press(" ");
    await button(page, "Pause").click();
  });

  await test.step("one line on a projector", async () => {
    await page.setViewportSize({ width: 1024, height: 768 });
    await button(page, "Projector mode").click();
    await goTo(page, "Trace explorer");
    for (const words of await page.locator(".door > :visible").all()) {
      await expect(words).toBeInViewport({ ratio: 1 });
      expect(await words.evaluate((own) => own.scrollWidth - own.clientWidth)).toBe(0);
    }
    expect((await page.getByRole("banner").first().boundingBox())?.height).toBeLessThan(55);
    await button(page, "Leave projector mode").click();
  });

  await test.step("on a phone", async () => {
    await page.setViewportSize({ width: 390, height: 844 });
    await goTo(page, "Lessons");
    await expect(headline(page)).toHaveText("Lessons");
    await button(page, "Learn: Lessons").click();
    await expect(listed.last()).toBeInViewport({ ratio: 1 });
    await fitsAPhone(page);
  });
});

test("a page that is chosen while the engine loads stays", async ({ page }) => {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/samples/*.json", (route) => released.then(() => route.continue()));
  await page.goto("./");
  await goTo(page, "Plan");
  release();
  await expect(page).toHaveURL(/plan/);
  await expect(button(page, "Examine your system: Plan")).toBeVisible();
});
