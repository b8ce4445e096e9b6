// The persistence lab, as a user meets it.
import type { Page } from "@playwright/test";
import axe from "axe-core";
import { expect, test } from "./fixtures";
import { button, goTo, headline, inspector, pane, settled, table, violations } from "./workbench";

const step = (page: Page, position: number) => pane(page, position).locator(".device-caption");
const cell = (page: Page, position: number, place: "working" | "cache" | "device", text: RegExp) =>
  pane(page, position).locator(`[data-place=${place}] .structure-cell`, { hasText: text });
const arrows = (page: Page, position: number, kind: string) =>
  pane(page, position).locator(`g.structure-arrow[data-kind=${kind}]`);

async function forward(page: Page, toStep: number): Promise<void> {
  const now = Number(/Step (\d+) of/.exec(await page.getByText(/^Step \d+ of/).innerText())?.[1]);
  for (let at = now; at < toStep; at++) await page.keyboard.press("ArrowRight");
  await expect(page.getByText(`Step ${toStep} of`)).toBeVisible();
}

const toTheEnd = (page: Page) => page.keyboard.press("End");

async function pullThePower(page: Page): Promise<void> {
  await button(page, "Pull the power").click();
  await expect(step(page, 2)).toContainText("The power fails");
  await button(page, "Pause").click();
}

test("one transaction goes through an engine and its twin, the power fails, and both recover", async ({
  page,
}) => {
  await page.goto("./");
  await goTo(page, "Persistence");
  await expect(headline(page)).toHaveText("InP writes 9 cache lines to the device, and NVM-InP writes 11.");
  await page.goto("./#v=1&s=crash&t=6");
  await expect(step(page, 1)).toContainText("Flushes 8 lines of the write-ahead log");
  await page.keyboard.press("p");
  await expect(inspector(page)).toBeHidden();
  await expect(pane(page, 1).locator("[data-touched=true]").first()).toBeInViewport({ ratio: 0.9 });
  await page.keyboard.press("p");
  await expect(inspector(page)).toBeVisible();
  await button(page, "Traffic").click();
  await button(pane(page, 1), "Device").click();
  await expect(inspector(page).getByRole("row", { name: "Stores of log" })).toHaveText(/8\s*3$/);
  await expect(inspector(page).getByRole("row", { name: "Stores of data" })).toHaveText(/0\s*0$/);
  await button(page, "Structures").click();
  await forward(page, 7);
  await expect(step(page, 2)).toContainText("Stores 100 bytes in the table. The new value is written once");
  await expect(cell(page, 2, "cache", /./)).toHaveText(["2 Bob"]);
  await expect(cell(page, 2, "device", /^2 Ben$/)).toHaveAttribute("data-look", "awaits-dirty");
  // From the master record, six keys, the undo log's head, and its record.
  await expect(arrows(page, 2, "safe")).toHaveCount(9);
  // InP's records are on the device, but do not count until the file's length says so.
  await expect(cell(page, 1, "device", /was Ben/)).toHaveAttribute("data-look", "unreached");

  // InP has acknowledged its commit. NVM-InP has made half of its changes durable.
  await forward(page, 11);
  await expect(cell(page, 2, "device", /^2 Bob$/)).toHaveAttribute("data-look", "safe");
  await expect(cell(page, 2, "cache", /./)).toHaveCount(0);
  await expect(cell(page, 1, "device", /was Ben/)).toHaveAttribute("data-look", "safe");
  await pullThePower(page);
  await toTheEnd(page);
  await expect(step(page, 1)).toContainText("Recovered. The acknowledged commit is kept.");
  await expect(cell(page, 1, "working", /^(2 Bob|5 Eva)$/)).toHaveCount(2);
  await expect(step(page, 2)).toContainText("Recovered. No commit had been acknowledged.");
  await expect(cell(page, 2, "device", /^(2 Ben|5 Eve)$/)).toHaveCount(2);

  await page.getByRole("textbox", { name: "Statements" }).fill("update 2 Bob; comit");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("comit");
});

test("a flush that is switched off lets the search find a crash, and that crash loses data", async ({
  page,
}) => {
  await page.goto("./#v=1&s=crash&t=0&view=bug");
  await page.evaluate(axe.source);
  await expect(pane(page, 2)).toContainText("No crash loses data.");
  await pane(page, 2).getByRole("switch", { name: "Flush the data" }).click();
  await expect(pane(page, 2)).toContainText(/A crash after step \d+ loses data/);
  await expect(pane(page, 1)).toContainText("No crash loses data.");
  expect(await violations(page)).toEqual([]);
  await button(page, "Play this crash").click();
  await expect(step(page, 2)).toContainText("The power fails");
  await toTheEnd(page);
  await expect(step(page, 2)).toContainText("Data is lost.");
  await expect(step(page, 1)).toContainText("Recovered.");
  expect(await violations(page)).toEqual([]);
});

test("loose ordering logs an overwritten line once, and recovery redoes all three commits", async ({
  page,
}) => {
  await page.goto("./#v=1&s=loose-ordering&t=0");
  await expect(headline(page)).toContainText(/^LOC is [\d.]+× as fast/);
  await button(page, "Edit").click();
  await page.getByRole("tab", { name: "Workload" }).click();
  await page.locator('[name="workload.kind"]').selectOption("typed");
  await expect(headline(page)).toHaveText("LOC writes 5 cache lines to the device, and Redo log writes 12.");
  await button(page, "Edit").click();
  await forward(page, 12);
  await expect(cell(page, 1, "device", /^T1: commit record$/)).toHaveAttribute("data-look", "safe");
  await expect(cell(page, 2, "device", /^T1: 2 in T3/)).toHaveAttribute("data-look", "safe");
  await expect(cell(page, 2, "cache", /./)).toHaveText(["2 Bea", "5 Eva"]);
  await pullThePower(page);
  await toTheEnd(page);
  await expect(step(page, 2)).toContainText("Recovered.");
  await expect(cell(page, 2, "device", /^(2 Bea|5 Eva)$/)).toHaveCount(2);
});

test("a full device aborts transactions and keeps its commits, and every view passes axe", async ({
  page,
}) => {
  await page.goto("./#v=1&s=full-device&t=0.01");
  await settled(page);
  await expect(headline(page)).toHaveText("InP runs out of space on the device.");
  await expect(page.locator(".headline")).toContainText(
    /aborts [\d,]+ transactions, and keeps all that had committed/,
  );
  await expect((await table(page)).getByRole("row", { name: /^NVM-Log Show.* 3,606 / })).toBeVisible();
  await page.evaluate(axe.source);
  for (const [view, content] of [
    ["Traffic", "canvas.traffic"],
    ["Structures", ".device-size"],
    ["Costs", ".device-split"],
    ["Wear", ".canvas-view"],
    ["Workloads", ".keyed-chart"],
    ["Recovery", ".keyed-chart"],
  ]) {
    await button(page.locator(".headline"), view).click();
    await expect(pane(page, 2).locator(content).first()).toBeVisible();
    await expect(pane(page, 2).locator("[data-table], table")).not.toHaveCount(0);
    expect(await violations(page), view).toEqual([]);
  }
});
