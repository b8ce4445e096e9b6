import { readdirSync, readFileSync } from "node:fs";
import axe from "axe-core";
import { expect, test } from "./fixtures";
import { button, goTo, openPaused, settled } from "./workbench";

const LISTED = readdirSync("scenarios", { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".toml"))
  .flatMap(
    (name) => readFileSync(`scenarios/${name}`, "utf8").match(/role = "(fitted|predicted)"/g) ?? [],
  ).length;

// One test, since working out the figures takes most of a minute.
test("every listed figure stands beside the model's, and each miss is explained", async ({ page }) => {
  test.slow();
  await openPaused(page, 10);
  await goTo(page, "Published figures");
  await expect(page.getByText(/The model correctly predicts \d+ of \d+ numbers/)).toBeVisible({
    timeout: 180_000,
  });
  const rows = page.getByRole("rowheader");
  await expect(page.getByRole("img", { name: "Modelled against measured" }).locator("circle")).toHaveCount(
    await rows.count(),
  );
  const missed = page.getByRole("row").filter({ has: page.getByText("Missed", { exact: true }) });
  const counts = { listed: 0, missed: 0 };
  for (const group of (await page.locator(".claims-choice").all()).slice(0, -1)) {
    await group.click();
    await expect(page.getByRole("heading", { level: 2 })).toHaveText(await group.innerText());
    counts.listed += await rows.count();
    counts.missed += await missed.count();
  }
  expect(counts.listed).toBe(LISTED);
  await button(page, "Only the misses").click();
  await expect(page.getByText(`${counts.missed} missed`)).toBeVisible();
  await expect(rows).toHaveCount(counts.missed);
  await expect(missed.locator(".claims-explanation")).toHaveCount(counts.missed);

  await button(page.getByRole("main"), "Page placement").click();
  const latency = page
    .getByRole("region", { name: "Streamcluster", exact: true })
    .getByRole("row", { name: "Memory latency under first-touch" });
  await expect(latency).toContainText(/In range\s*fitted/);
  const [published, model] = await latency.getByRole("cell").allInnerTexts();
  expect(published).toBe("1,197 cycles");
  expect(Math.abs(Number(model.replace(/[^\d.]/g, "")) / 1197 - 1)).toBeLessThan(0.08);

  await page.evaluate(axe.source);
  const results: axe.AxeResults = await page.evaluate("axe.run()");
  expect(results.violations.map(({ id }) => id)).toEqual([]);

  await page.setViewportSize({ width: 390, height: 844 });
  await expect
    .poll(() => page.getByRole("main").evaluate((main) => main.scrollWidth))
    .toBeLessThanOrEqual(390);
  await button(page.getByRole("region", { name: "PCA" }), "Open in the lab").click();
  await expect(page.getByRole("combobox", { name: "Scenario" })).toHaveValue("pca");
  await settled(page);
});
