import { readdirSync } from "node:fs";
import axe from "axe-core";
import { expect, test } from "./fixtures";
import { button, drop, fitsAPhone, goTo, openPaused, trafficPicture } from "./workbench";

test("without a monitor, Live says how to get one and plays a labelled recording", async ({ page }) => {
  await openPaused(page, 10);
  await goTo(page, "Live");
  await expect(page.locator(".host-line")).toContainText(/^recording .*4 nodes, 6 CPUs/);
  await expect(page.getByRole("region", { name: "Your own host" })).toContainText("numalab serve");
  const summary = page.getByRole("region", { name: "Summary" });
  await expect(summary).toContainText(/service database .* from its memory/);
  const nodes = page.getByRole("region", { name: "Nodes" });
  await expect(nodes).toContainText("CPU time spent on remote data");
  await expect.poll(() => trafficPicture(nodes)).not.toBe(await trafficPicture(nodes));
  await button(page, "Pause").click();
  await page.getByText("Commands to copy").click();
  const recipe = page.getByRole("region", { name: "Now, without a restart" });
  await expect(recipe).toContainText(/Apply.*migratepages \d+ 1-3 0.*Undo.*migratepages \d+ 0 3/);
  await page.evaluate(axe.source);
  const results: axe.AxeResults = await page.evaluate("axe.run()");
  expect(results.violations.map(({ id }) => id)).toEqual([]);

  for (let jumps = 0; jumps < 5; jumps++) await page.keyboard.press("Shift+ArrowRight");
  await expect(summary).toContainText("No placement problem was found");
  await page.keyboard.press("Home");
  await page.keyboard.press("b");
  await expect(button(page, "Pause")).toBeVisible();
  await expect(summary).toContainText(/service database .* from its memory/);
  await page.keyboard.press("End");
  await expect(summary).toContainText("No placement problem was found");
  await page.setViewportSize({ width: 390, height: 844 });
  await fitsAPhone(page);
});

for (const name of readdirSync("tests/fixtures/live").filter((each) => each.endsWith(".jsonl"))) {
  test(`the ticks of an earlier release, ${name}, still play`, async ({ page }) => {
    await openPaused(page, 10);
    await drop(page, `tests/fixtures/live/${name}`);
    await expect(page.locator(".host-line")).toContainText(name, { ignoreCase: true });
    await expect(page.getByRole("region", { name: "Nodes" }).locator("canvas.traffic")).toBeVisible();
  });
}
