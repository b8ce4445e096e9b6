// What a user does at the workbench, for the tests to share.
import { readFileSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";
import type axe from "axe-core";
import { goTo } from "../../scripts/lib/pages.mjs";
import { expect } from "./fixtures";

export { goTo };

export const pane = (page: Page, position: number) => page.getByRole("region", { name: `Pane ${position}:` });
export const headline = (page: Page) => page.getByRole("heading", { level: 1 });
export const inspector = (page: Page) => page.getByRole("complementary", { name: "Inspector" });
export const button = (within: Page | Locator, name: string) =>
  within.getByRole("button", { name, exact: true });

export const playhead = async (page: Page) =>
  Number(await page.getByRole("slider", { name: "Time" }).getAttribute("aria-valuenow"));

/** Waits until the headline speaks of the runs on screen. */
export const settled = (page: Page) => expect(page.locator(".headline [aria-busy=false]")).toBeVisible();

/** Stops a run that plays at one fixed moment, so that what a test sees does not depend on the machine's speed. */
export async function holdStill(page: Page): Promise<void> {
  if (!(await button(page, "Pause").isVisible())) return;
  await page.locator(":focus").evaluateAll((all) => all[0]?.blur());
  for (const key of [".", "Home", "Shift+ArrowRight", "Shift+ArrowRight"]) await page.keyboard.press(key);
}

export async function openPaused(page: Page, timeS: number): Promise<void> {
  await page.goto(`./#v=1&s=streamcluster&t=${timeS}`);
  await settled(page);
}

export async function swap(
  page: Page,
  position: number,
  policy: string,
  when = "From the start",
): Promise<void> {
  await pane(page, position).getByRole("button", { name: "Policy:" }).click();
  const menu = page.getByRole("dialog", { name: "Policy:" });
  await menu.getByRole("button", { name: when }).click();
  await menu.getByRole("button", { name: new RegExp(`^${policy}`) }).click();
  await expect(button(pane(page, position), `Policy: ${policy}`)).toBeVisible();
  await settled(page);
}

export async function table(page: Page): Promise<Locator> {
  await button(page, "All variants").click();
  return page.getByRole("region", { name: "All variants" });
}

/** Drops a file of the repository, or the given bytes, on the page. */
export async function drop(page: Page, path: string, bytes: Buffer = readFileSync(path)): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    ({ name, base64 }) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))], name));
      return transfer;
    },
    { name: path.split("/").at(-1) ?? path, base64: bytes.toString("base64") },
  );
  await page.dispatchEvent("body", "drop", { dataTransfer });
}

/** A point at the given shares of the way across and down a node's card. */
export async function onCard(
  within: Locator,
  node: number,
  across: number,
  down: number,
): Promise<[number, number]> {
  const box = await button(within, `Node ${node}`).boundingBox();
  if (!box) throw new Error(`node ${node} is not on stage`);
  return [box.x + box.width * across, box.y + box.height * down];
}

export const trafficPicture = (within: Locator) =>
  within.locator("canvas.traffic").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());

/** What axe objects to. The page must have been given `axe.source`. */
export async function violations(page: Page): Promise<string[]> {
  const results: axe.AxeResults = await page.evaluate("axe.run()");
  return results.violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

/** A dropped trace opens in the explorer; this takes it on to the placement lab. */
export async function toLab(page: Page): Promise<void> {
  await expect(page.getByRole("complementary", { name: "Findings" })).toBeVisible();
  await goTo(page, "Page placement");
}

/** Charts follow a resize a frame later. */
export const fitsAPhone = (page: Page) =>
  expect.poll(() => page.evaluate("document.documentElement.scrollWidth")).toBe(390);
