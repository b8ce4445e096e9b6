import { readFileSync } from "node:fs";
import axe from "axe-core";
import { expect, test } from "./fixtures";
import { button, drop, fitsAPhone, headline, openPaused, violations } from "./workbench";

const FILE = "tests/fixtures/trial/version-1.json";

test("the output of try shows its winner, and each run where the axis says", async ({ page }) => {
  const trial = JSON.parse(readFileSync(FILE, "utf8"));
  await openPaused(page, 5);
  await drop(page, FILE);
  await expect(headline(page)).toHaveText("preferred:2 wins");
  await expect(page.getByText("numactl --preferred=2 -- picky 2")).toBeVisible();
  const row = (policy: string) => page.getByRole("row", { name: new RegExp(`^${policy} `) });
  await expect(row("interleave").getByRole("img")).toHaveAccessibleName(
    /33% on node 0, 33% on node 1, 33% on node 2/,
  );
  await expect(row("interleave")).toContainText(/\d+ ns latency/);
  await expect(row("weighted-interleave")).toContainText("Failed: this policy needs Linux 6.9");

  const middle = (mark: Element) => mark.getBoundingClientRect().x + mark.getBoundingClientRect().width / 2;
  const tick = (label: string) =>
    page.locator("thead svg").first().getByText(label, { exact: true }).evaluate(middle);
  const [zero, one] = [await tick("0 s"), await tick("1 s")];
  for (const [run, seconds] of trial.results[1].times_s.entries())
    expect(
      ((await row("interleave").locator("circle").nth(run).evaluate(middle)) - zero) / (one - zero),
    ).toBeCloseTo(seconds, 1);

  await page.evaluate(axe.source);
  expect(await violations(page)).toEqual([]);
  await page.setViewportSize({ width: 390, height: 800 });
  await fitsAPhone(page);
  expect((await row("interleave").locator("svg").first().boundingBox())?.width).toBeGreaterThan(150);
});

test("a damaged output of try says so, and leaves the lab on screen", async ({ page }) => {
  await openPaused(page, 5);
  await drop(page, "cut.json", readFileSync(FILE).subarray(0, 900));
  await expect(page.getByRole("alert")).toContainText("is damaged");
  await expect(page.getByRole("region", { name: "Pane 1:" })).toBeVisible();
});

test("a verdict that advises a change has the line that would confirm it", async ({ page }) => {
  await openPaused(page, 5);
  await drop(page, "public/samples/database.perf.data.gz");
  await button(page, "Decide").click();
  await expect(page.getByRole("region", { name: /^To confirm it/ })).toContainText(
    /numalab try --policy \S+ --policy \S+ -- \.\/database/,
  );
});
