// A program that was recorded on a small machine, judged for a server: its code, its data and its fix.
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import axe from "axe-core";
import { expect, test } from "./fixtures";
import { button, drop, fitsAPhone, headline, violations } from "./workbench";

const SOURCE = readFileSync("public/samples/solver.c", "utf8");
const lineOf = (code: string) => SOURCE.split("\n").findIndex((line) => line.includes(code)) + 1;
const [FILL, USE] = [lineOf("= i % 10"), lineOf("0.9 * grid[i]")];

const cpus = (first: number) => Array.from({ length: 16 }, (_, at) => first + at).join(" ");
const PRODUCTION = `available: 2 nodes (0-1)
node 0 cpus: ${cpus(0)}
node 0 size: 128000 MB
node 0 free: 120000 MB
node 1 cpus: ${cpus(16)}
node 1 size: 128000 MB
node 1 free: 121000 MB
node distances:
node   0   1
  0:  10  21
  1:  21  10
`;

const FILES = {
  "run.data": readFileSync("public/samples/solver.data.gz"),
  "fixed.data": readFileSync("public/samples/solver-fixed.data.gz"),
  "production.txt": Buffer.from(PRODUCTION),
  "solver.c": Buffer.from(SOURCE),
};
type Name = keyof typeof FILES;

const file = (name: Name) => ({ name, buffer: FILES[name], mimeType: "application/octet-stream" });
const open = (page: Page, ...names: Name[]) =>
  page.locator(".masthead input[type=file]").setInputFiles(names.map(file));
const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const row = (page: Page, panel: string, name: RegExp) => region(page, panel).getByRole("row", { name });

test.beforeEach(async ({ page }) => {
  await page.goto("./#v=1&s=streamcluster&page=traces");
  await expect(page.locator(".command").first()).toHaveText("numalab record -o run.data -- ./app");
});

test("an engineer goes from a laptop's recording to the line to fix, and checks the fix", async ({
  page,
}) => {
  await test.step("reads the line to fix, and what to run until then", async () => {
    await open(page, "run.data", "production.txt", "solver.c");
    await expect(page.getByRole("status")).toContainText("solver.c: Its lines are now shown");
    await button(page, "Dismiss").click();
    await expect(headline(page)).toHaveText(`Fix solver.c:${FILL}`);
    const verdict = region(page, "Verdict");
    await expect(verdict).toContainText(/grid.* filled by one thread.* 16 threads.* production\.txt/);
    await expect(verdict).toContainText(/The fix:.*OMP_PROC_BIND.*Until then:.*numactl --interleave=all/);
  });

  await test.step("follows an object to its code and its source", async () => {
    const selection = region(page, "Selection");
    const grid = row(page, "Busiest data and code", /^grid/);
    await expect(grid).toContainText(new RegExp(`1 thread solver.c:${FILL}.*16 threads solver.c:${USE}`));
    await expect(region(page, "Busiest data and code")).toContainText("measure CPU time");
    await expect(page.getByRole("columnheader", { name: "Latency" })).toHaveCount(0);
    await grid.getByRole("button").click();
    await expect(grid.getByRole("cell").first()).toHaveText("100%");
    await expect(
      row(page, "Source code", /i % 10/)
        .getByRole("cell")
        .nth(1),
    ).toHaveText("100%");
    await button(page, "Code").click();
    await row(page, "Busiest data and code", new RegExp(`^solver.c:${USE}`))
      .getByRole("button")
      .click();
    await expect(selection).toContainText(`gridsolver.c:${USE}`);
    await expect(region(page, "Source code").getByRole("button", { pressed: true })).toContainText(
      "0.9 * grid[i]",
    );
    await button(selection, `solver.c:${USE}`).click();
    await row(page, "Source code", /i % 10/)
      .getByRole("button")
      .click();
    await expect(selection).toContainText(`gridsolver.c:${FILL}`);
    await page.keyboard.press("Escape");
    await expect(selection).toContainText("drag on the timeline");
  });

  await test.step("sets the fixed program beside the prediction", async () => {
    await button(page, "Decide").click();
    await expect(row(page, "What if", /^Filled in parallel advised/)).toContainText(/\d+% to \d+%/);
    await expect(row(page, "What if", /^Interleave until then/)).toBeVisible();
    const contrast = region(page, "Before and after");
    await contrast.locator("input[type=file]").setInputFiles(file("fixed.data"));
    await expect(contrast).toContainText("No thread fills data that many threads use any more");
    await expect(contrast.locator("option:checked")).toHaveText("Filled in parallel");
    await expect(contrast.getByRole("columnheader", { name: "After, modelled" })).toBeVisible();
  });

  await open(page, "fixed.data", "production.txt");
  await expect(headline(page)).toHaveText("Leave it as it is");
});

test("a source is asked for by name, refused if it was edited, and shown if it was not", async ({ page }) => {
  await open(page, "run.data");
  const source = region(page, "Source code");
  await expect(source).toContainText("Drop /opt/solver/solver.c here");
  await drop(page, "solver.c", Buffer.from(`// A new first line.\n${SOURCE}`));
  await expect(page.getByRole("status")).toContainText("it has been edited");
  await expect(source).toContainText("Drop /opt/solver/solver.c here");
  await button(source, String(USE)).click();
  await open(page, "solver.c");
  await expect(source.getByRole("button", { pressed: true })).toContainText("0.9 * grid[i]");
});

test("a source that comes before its trace waits for it", async ({ page }) => {
  await open(page, "solver.c");
  await expect(page.getByRole("status")).toContainText("kept until you open its trace");
  await open(page, "run.data");
  await expect(region(page, "Source code")).toContainText("0.9 * grid[i]");
});

test("the sample brings its source, a link keeps its object, and axe and a phone are content", async ({
  page,
}) => {
  await page.locator(".stories button").first().click();
  await row(page, "Busiest data and code", /^source/)
    .getByRole("button")
    .click();
  await expect(page).toHaveURL(/only=object_/);
  await page.reload();
  await expect(button(region(page, "Selection"), "source")).toBeVisible();
  await expect(region(page, "Source code")).toContainText("0.9 * grid[i]");
  await expect(headline(page)).toHaveText(`Fix solver.c:${FILL}`);
  await page.evaluate(axe.source);
  expect(await violations(page)).toEqual([]);
  await page.setViewportSize({ width: 390, height: 844 });
  await button(page, "Dark theme").click();
  await fitsAPhone(page);
  expect(await violations(page)).toEqual([]);
});
