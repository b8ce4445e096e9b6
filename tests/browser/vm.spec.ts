// The VM mapping lab, as a user meets it.
import type { Locator, Page } from "@playwright/test";
import axe from "axe-core";
import { strFromU8, unzipSync } from "fflate";
import { saved } from "./classroom";
import { expect, test } from "./fixtures";
import { button, goTo, headline, inspector, onCard, pane, playhead, settled, violations } from "./workbench";

async function openAt(page: Page, scenario: string, timeS: number, more = ""): Promise<void> {
  await page.goto(`./#v=1&s=${scenario}&t=${timeS}${more}`);
  await settled(page);
}

const figure = (within: Locator, name: string) =>
  within.locator(".figures > div", { hasText: name }).locator("strong");
const numberIn = async (element: Locator) => Number.parseFloat(await element.innerText());
/** The selected thing's figure in the pane at this position. */
const across = (page: Page, label: string, position: number) =>
  inspector(page)
    .getByRole("row", { name: label })
    .getByRole("cell")
    .nth(position - 1);

async function nodeOf(page: Page, vm: string): Promise<number> {
  await button(inspector(page), vm).click();
  const node = /Under SM-IPC, its vCPUs are on node (\d+) /.exec(await inspector(page).innerText())?.[1];
  await button(page, "Clear the selection").click();
  return Number(node);
}

test("VMs arrive, are scattered and gathered, and a Devil dragged beside a Rabbit is found and sent back", async ({
  page,
}) => {
  await page.goto("./");
  await goTo(page, "VM mapping");
  await expect(headline(page)).toHaveText(/^SM-IPC runs the VMs \d\.\d× as fast\.$/);
  const [vanilla, gathered] = [pane(page, 1), pane(page, 2)];
  await expect(gathered.getByRole("button", { name: /^Node \d+$/ })).toHaveCount(36);
  await button(page, "Decisions").click();
  await expect(gathered).toContainText(/fft-1 goes to node \d+\s*Place/);
  await expect(vanilla).toContainText(/fft-1 starts on \d nodes/);

  await openAt(page, "cloud", 25);
  await expect.poll(() => playhead(page)).toBe(25);
  expect(await numberIn(figure(vanilla, "To other servers"))).toBeGreaterThan(50);
  expect(await numberIn(figure(vanilla, "Overbooked"))).toBeGreaterThan(10);
  await expect(figure(gathered, "Overbooked")).toHaveText("0");
  const [devil, rabbit] = [await nodeOf(page, "fft-3"), await nodeOf(page, "mpeg-3")];

  await page.mouse.move(...(await onCard(gathered, devil, 0.5, 0.2)));
  await page.mouse.down();
  await page.mouse.move(...(await onCard(gathered, rabbit, 0.5, 0.5)), { steps: 4 });
  await expect(gathered.getByText(`Pin to node ${rabbit}`)).toBeVisible();
  await page.mouse.up();
  await expect(gathered).toContainText(`fft-3 moved to node ${rabbit}`);
  await button(inspector(page), "mpeg-3").click();
  await expect.poll(() => numberIn(across(page, "Speed vs alone", 2))).toBeLessThan(85);

  await button(page, "Play").click();
  await expect.poll(() => numberIn(across(page, "Speed vs alone", 2))).toBeGreaterThan(95);
  await button(page, "Clear the selection").click();
  await button(page, "Decisions").click();
  await expect(gathered).toContainText(/mpeg-3 is slowed down\s*Detect\s*Its IPC is \d+% lower/);
  await expect(gathered).toContainText(new RegExp(`fft-3 moves to node ${devil}\\s*Move`));
  await expect(gathered).toContainText("mpeg-3 has recovered");
  await button(page, "Rules").click();
  await expect(gathered.getByRole("row", { name: /Rabbit.*now 6\.\d/ })).toBeVisible();
});

test("a VM that cannot fit is refused with the reason, and the others stay", async ({ page }) => {
  await openAt(page, "cloud", 25);
  const before = await figure(pane(page, 2), "Speed vs alone").innerText();
  await button(page, "Add a VM").click();
  await page.getByRole("combobox", { name: "Size" }).selectOption("huge");
  await button(page, "Add it at 25.0 s").click();
  await expect(inspector(page)).toContainText("SM-IPC refuses it. It needs 72 cores, and 32 are free.");
  await expect(inspector(page)).toContainText(
    "Vanilla refuses it. It needs 288 GiB of memory, and 128 GiB are free.",
  );
  await expect(figure(pane(page, 2), "Speed vs alone")).toHaveText(before);
  await button(page, "VMs").click();
  const rows = pane(page, 2).locator(".vm-rows button");
  await expect(rows.filter({ hasText: /\d%/ })).toHaveCount(20);
  await expect(rows.last()).toContainText(/fft-4\s*refused/);

  await button(page, "Remove this VM").click();
  await expect(rows).toHaveCount(20);
  await rows.first().click();
  await button(page, "Remove this VM").click();
  await expect(rows.first()).toContainText(/neo-1\s*gone/);
  const files = unzipSync(await saved(page, () => page.getByRole("button", { name: "for libvirt" }).click()));
  expect(Object.keys(files)).toHaveLength(19);
  expect(strFromU8(files["2-mpeg-1.xml"])).toMatch(/(<vcpupin .*\s*){4}<emulatorpin/);
});

test("the stage zooms, the class matrix takes a change, and every view passes axe", async ({ page }) => {
  await openAt(page, "co-location", 10);
  await page.evaluate(axe.source);
  const nodes = pane(page, 1).getByRole("button", { name: /^Node \d+$/ });
  await button(pane(page, 1), "Zoom in on server 1").click();
  await expect(nodes).toHaveCount(6);
  await pane(page, 1).getByRole("combobox", { name: "Zoom in on a node" }).selectOption("6");
  await expect(nodes).toHaveCount(1);
  await expect(page).toHaveURL(/view=machine\.node\.6/);
  await page.mouse.click(...(await onCard(pane(page, 1), 6, 0.15, 0.2)));
  await expect(inspector(page)).toContainText("sunflow, a Rabbit ·");
  expect(await violations(page)).toEqual([]);

  await button(page, "Rules").click();
  await pane(page, 2).getByRole("switch", { name: "Sheep with Devil" }).click();
  await expect(pane(page, 2).getByRole("switch", { name: "Devil with Sheep" })).not.toBeChecked();
  expect(await violations(page)).toEqual([]);
  for (const [view, content] of [
    ["Map", ".canvas-view"],
    ["Decisions", ".vm-decisions"],
    ["Repeat runs", ".vm-seed"],
    ["Studies", ".vm-table"],
    ["Neighbours", ".vm-pairs"],
    ["Distance", ".keyed-chart"],
    ["Cache size", ".keyed-chart"],
  ]) {
    await button(page, view).click();
    await expect(page.locator(content).first()).toBeVisible();
    await expect(page.locator(".pane").last().locator("[data-table], table")).not.toHaveCount(0);
    expect(await violations(page), view).toEqual([]);
  }
});
