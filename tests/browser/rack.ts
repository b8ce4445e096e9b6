// What a user does in the paging lab, for the tests to share.
import type { Page } from "@playwright/test";
import { expect } from "./fixtures";
import { button, drop, inspector, pane, settled, table } from "./workbench";

export const SMALL_PAGERANK = `
version = 1
lab = "paging"
title = "Small PageRank"
workload = { kind = "pagerank", vertices = 4000, edges = 40000 }
client = { local_pct = 40 }
rack = { servers = 4 }
variants = [
  { name = "raid0", policy = "lru", set = { "raid.level" = "raid0" } },
  { name = "raid5", policy = "lru", set = { "raid.level" = "raid5" } },
]`;

/** The string of Silberschatz's textbook: with three frames, FIFO faults 15 times, LRU 12 and the optimum 9. */
export const TEXTBOOK = `
version = 1
lab = "paging"
title = "Textbook"
workload = { kind = "string", string = "7 0 1 2 0 3 0 4 2 3 0 3 2 1 2 0 1 7 0 1" }
client = { frames = 3, seeing = "every-access" }
variants = [{ name = "fifo", policy = "fifo" }]`;

export async function open(page: Page, text: string): Promise<void> {
  await page.goto("./#v=1&lab=paging&s=belady&t=0");
  await settled(page);
  await drop(page, "scenario.toml", Buffer.from(text));
  await expect(page.getByRole("combobox", { name: "Scenario" })).toHaveValue("");
  await settled(page);
  await seek(page, 0);
}

/** Pauses at a share of the way through the longest run. */
export async function seek(page: Page, share: number): Promise<void> {
  const slider = page.getByRole("slider", { name: "Time" });
  const width = (await slider.boundingBox())?.width ?? 0;
  await slider.click({ position: { x: Math.min(width * share, width - 1), y: 2 }, force: true });
  if (share === 0 || share === 1) await slider.press(share === 0 ? "Home" : "End");
}

export const faults = (page: Page, position: number) => pane(page, position).locator("dd strong").first();
export const cells = (page: Page, name: string) =>
  inspector(page).getByRole("row", { name }).getByRole("cell");

export async function act(page: Page, position: number, server: number, action: string): Promise<void> {
  await button(pane(page, position), `Server ${server}`).press("Enter");
  await button(inspector(page), action).click();
  await expect(pane(page, position).locator(".branch")).toContainText(`erver ${server}`);
  await settled(page);
}

/** A variant's whole-run value in the table. */
export async function result(page: Page, label: RegExp, column: string): Promise<number> {
  const rows = await table(page);
  const heads = await rows.getByRole("columnheader").allInnerTexts();
  const row = rows.getByRole("row", { name: label }).filter({ hasNotText: "without this change" });
  const text = await row.locator("th, td").nth(heads.indexOf(column)).innerText();
  await button(page, "Over time").click();
  return Number.parseFloat(text.replaceAll(",", ""));
}
