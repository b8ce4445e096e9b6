import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import axe from "axe-core";
import { expect, test } from "./fixtures";
import { button, headline, openPaused, pane, settled } from "./workbench";

const STREAMCLUSTER = readFileSync("scenarios/placement/streamcluster.toml", "utf8");
const MISSPELT = STREAMCLUSTER.replace("base_cpi =", "base_cip =");
const MISSPELT_LINE = MISSPELT.split("\n").findIndex((line) => line.startsWith("base_cip")) + 1;

const editor = (page: Page) => page.getByRole("region", { name: "Scenario editor" });
const tab = (page: Page, name: string) => editor(page).getByRole("tab", { name }).click();
const field = (page: Page, key: string) => editor(page).locator(`[name="${key}"]`);
const code = (page: Page) => editor(page).getByRole("textbox", { name: "Scenario text" });
const unfold = (page: Page, title: string) =>
  editor(page)
    .getByRole("button", { name: new RegExp(`^${title} `), expanded: false })
    .first()
    .click();

async function enter(page: Page, key: string, text: string): Promise<void> {
  await field(page, key).fill(text);
  await field(page, key).press("Enter");
}

async function replaceText(page: Page, text: string): Promise<void> {
  await code(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

let firstHeadline = "";

test.beforeEach(async ({ page }) => {
  await openPaused(page, 10);
  firstHeadline = await headline(page).innerText();
  await button(page, "Edit").click();
});

test("a value in the machine form changes the outcome, and undo restores both", async ({ page }) => {
  const key = "machine.memory.bandwidth_gbps";
  const before = await field(page, key).inputValue();
  await enter(page, key, "60");
  await expect(headline(page)).not.toHaveText(firstHeadline);
  await expect(field(page, key)).toHaveValue("60");
  await button(page, "Undo").click();
  await expect(field(page, key)).toHaveValue(before);
  await expect(headline(page)).toHaveText(firstHeadline);
});

test("a refused value is explained at its field, and stays there to be corrected", async ({ page }) => {
  await tab(page, "Workload");
  await enter(page, "workload.base_cpi", "1000");
  await expect(field(page, "workload.base_cpi")).toHaveAccessibleDescription(/from 0.05 to 100/);
  await field(page, "workload.base_cpi").press("Escape");
  await expect(editor(page).getByRole("alert")).toHaveCount(0);

  await unfold(page, "cluster");
  await editor(page).locator(".editor-row .editor-row-toggle").filter({ hasText: "points" }).last().click();
  const key = "workload.phases.0.uses.0.region";
  await enter(page, key, "pionts");
  await expect(field(page, key)).toHaveAccessibleDescription(/Did you mean points/);
  await expect(field(page, key)).toHaveValue("pionts");
  await expect(headline(page)).toHaveText(firstHeadline);
});

test("nodes can be added and removed", async ({ page }) => {
  await button(editor(page), "Add node").click();
  await expect(button(pane(page, 1), "Node 4")).toBeVisible();
  await expect(field(page, "machine.nodes.4.cpus")).toHaveValue("16-19");
  await button(editor(page), "Remove Node 1").click();
  await expect(button(pane(page, 1), "Node 1")).toHaveCount(0);
  await expect(button(pane(page, 1), "Node 4")).toBeVisible();
});

test("a crash of the engine is explained, and the next change works", async ({ page }) => {
  const key = "machine.memory.bandwidth_gbps";
  await page.workers()[0].evaluate(() => {
    JSON.stringify = () => {
      throw new Error("broken on purpose");
    };
  });
  await enter(page, key, "60");
  await expect(field(page, key)).toHaveAccessibleDescription(/stopped unexpectedly \(broken on purpose\)/);
  await expect(headline(page)).toHaveText(firstHeadline);
  await field(page, key).press("Enter");
  await expect(headline(page)).not.toHaveText(firstHeadline);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a renamed region is renamed where it is used", async ({ page }) => {
  await tab(page, "Workload");
  await unfold(page, "points");
  await enter(page, "workload.regions.0.name", "coordinates");
  await tab(page, "Text");
  await expect(code(page)).toContainText('region = "coordinates"');
  await expect(code(page)).not.toContainText('"points"');
});

test("a change from the playhead leaves the start alone and keeps the run without the change", async ({
  page,
}) => {
  const key = "machine.memory.bandwidth_gbps";
  const before = await field(page, key).inputValue();
  await editor(page).getByRole("switch", { name: "Apply from the playhead (10.0 s)" }).check();
  await enter(page, key, "2");
  await expect(editor(page).getByText("From 10 s: 2 GB/s")).toBeVisible();
  await expect(field(page, key)).toHaveValue(before);
  await settled(page);
  await button(page, "All variants").click();
  await expect(page.getByRole("region", { name: "All variants" })).toContainText("without this change");
});

test("bad text names the line and key, suggests the near miss and keeps the run", async ({ page }) => {
  await tab(page, "Text");
  await replaceText(page, MISSPELT);
  const alert = editor(page).getByRole("alert");
  await expect(alert).toContainText(`Line ${MISSPELT_LINE} workload.base_cip`);
  await expect(alert).toContainText("Did you mean base_cpi?");
  await button(alert, `Line ${MISSPELT_LINE}`).click();
  await expect(editor(page).locator(".cm-line:has(.cm-lintRange-error)")).toContainText("base_cip");
  await expect(headline(page)).toHaveText(firstHeadline);
  await expect(button(pane(page, 1), "Node 0")).toBeVisible();

  await replaceText(page, STREAMCLUSTER.replace(/mpki = .*/, "mpki = 0.5"));
  await expect(alert).toHaveCount(0);
  await expect(headline(page)).not.toHaveText(firstHeadline);
  await tab(page, "Workload");
  await expect(field(page, "workload.mpki")).toHaveValue("0.5");
});

test("bad text outlasts the drawer and a reload, until it is discarded", async ({ page }) => {
  await tab(page, "Text");
  await replaceText(page, "version = 1\ntitle = half a thought");
  await expect(editor(page).getByRole("alert")).toContainText("Line 2");
  await button(page, "Close the editor").click();
  await page.reload();
  await button(page, "Edit").click();
  await expect(code(page)).toContainText("half a thought");
  await button(editor(page), "Discard my changes").click();
  await expect(code(page)).not.toContainText("half a thought");
  await expect(editor(page).getByRole("alert")).toHaveCount(0);
});

test("a recording has its own form in place of the workload's", async ({ page }) => {
  await page.getByRole("combobox", { name: "Scenario" }).selectOption("kmeans.csv");
  await tab(page, "Workload");
  await expect(field(page, "trace.name")).toHaveValue("kmeans.csv");
  await expect(field(page, "trace.hash")).not.toBeEditable();
  await enter(page, "trace.outstanding_misses", "7");
  await tab(page, "Text");
  await expect(code(page)).toContainText("outstanding_misses = 7");
  await expect(code(page)).toContainText('machine = "opteron"');
});

test("axe finds nothing in any tab", async ({ page }) => {
  await page.evaluate(axe.source);
  const violations = async () => {
    const results: axe.AxeResults = await page.evaluate("axe.run('.editor')");
    return results.violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  };
  await unfold(page, "Node 0");
  expect(await violations()).toEqual([]);
  await tab(page, "Workload");
  await unfold(page, "cluster");
  expect(await violations()).toEqual([]);
  await tab(page, "Text");
  await replaceText(page, MISSPELT);
  await expect(editor(page).getByRole("alert")).toBeVisible();
  expect(await violations()).toEqual([]);
});
