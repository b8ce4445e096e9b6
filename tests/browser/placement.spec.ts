import { expect, test } from "./fixtures";
import {
  button,
  headline,
  inspector,
  onCard,
  openPaused,
  pane,
  playhead,
  settled,
  swap,
  table,
  trafficPicture,
} from "./workbench";

test("opens on first-touch beside Carrefour, playing, with moving traffic", async ({ page }) => {
  await page.goto("./");
  await expect(headline(page)).toContainText(/Carrefour.*as fast/);
  await expect(button(pane(page, 1), "Policy: First-touch")).toBeVisible();
  await expect(button(pane(page, 2), "Policy: Carrefour, research")).toContainText("research");
  await expect(page.getByText(/1 mark = .* requests/)).toBeVisible();
  await expect(inspector(page).getByText(/A model of Streamcluster/)).toBeVisible();
  await expect.poll(() => playhead(page)).toBeGreaterThan(2);
  const pictures = new Set<string>();
  await expect.poll(async () => pictures.add(await trafficPicture(pane(page, 1))).size).toBeGreaterThan(3);
});

test("swapping a policy changes the outcome, and undo, redo, back and reload retrace it", async ({
  page,
}) => {
  await openPaused(page, 12);
  const before = await headline(page).innerText();
  const figures = await pane(page, 2).locator("dl").innerText();
  await swap(page, 2, "Interleave");
  await expect(headline(page)).toContainText("Interleave");
  expect(await pane(page, 2).locator("dl").innerText()).not.toBe(figures);

  await page.keyboard.press("Control+z");
  await expect(headline(page)).toHaveText(before);
  await button(page, "Redo").click();
  await expect(headline(page)).toContainText("Interleave");
  await page.reload();
  await expect(headline(page)).toContainText("Interleave");
  expect(await playhead(page)).toBe(12);
  await page.goBack();
  await expect(headline(page)).toHaveText(before);
  await expect(button(page, "Undo")).toBeDisabled();
});

test("a swap in mid-run keeps the past and the run without the change", async ({ page }) => {
  await openPaused(page, 10);
  await swap(page, 1, "AutoNUMA", "From now (10.0 s)");
  await expect(page.getByRole("img", { name: /over time/ })).toContainText("without this change");
  await page.keyboard.press("Home");
  await expect(button(pane(page, 1), "Policy: First-touch")).toBeVisible();
  const rows = await table(page);
  await expect(rows.getByRole("row", { name: /without this change/ })).toHaveCount(1);
  await button(page, "Clear changes").click();
  await expect(rows.getByRole("row", { name: /without this change/ })).toHaveCount(0);
});

test("dragging a thread moves it in that pane only, and keeps the run without the change", async ({
  page,
}) => {
  await openPaused(page, 10);
  const thread = await onCard(pane(page, 2), 1, 0.14, 0.3);
  await page.mouse.click(...thread);
  const onNode = inspector(page)
    .getByRole("row", { name: /On node/ })
    .getByRole("cell");
  await expect(onNode).toHaveText(["1", "1"]);
  await page.mouse.down();
  await page.mouse.move(...(await onCard(pane(page, 2), 2, 0.5, 0.5)), { steps: 4 });
  await page.mouse.up();
  await expect(button(pane(page, 2), "Clear changes")).toBeVisible();
  await expect(onNode).toHaveText(["1", "2"]);
  await expect((await table(page)).getByRole("row", { name: /without this change/ })).toHaveCount(1);
});

test("a finished pane says so, and takes no change from now", async ({ page }) => {
  await openPaused(page, 40);
  await expect(pane(page, 2).getByText(/^Finished in \d/)).toBeVisible();
  await expect(pane(page, 1).getByText(/^Finished in/)).toHaveCount(0);

  await page.mouse.move(...(await onCard(pane(page, 2), 1, 0.14, 0.3)));
  await page.mouse.down();
  await page.mouse.move(...(await onCard(pane(page, 2), 2, 0.5, 0.5)), { steps: 4 });
  await expect(pane(page, 2)).toContainText("already ended");
  await page.mouse.up();

  await button(page, "Settings of Carrefour").click();
  await page.getByRole("button", { name: "From now" }).click();
  await expect(page.getByRole("switch", { name: /Replicat/ })).toBeDisabled();
  await page.keyboard.press("Escape");
  await pane(page, 2).getByRole("button", { name: "Policy:" }).click();
  const menu = page.getByRole("dialog", { name: "Policy:" });
  await expect(menu).toContainText("already ended");
  await expect(menu.getByRole("button", { name: /^Interleave/ })).toBeDisabled();
  await button(menu, "From the start").click();
  await expect(menu.getByRole("button", { name: /^Interleave/ })).toBeEnabled();
  await expect(button(page, "Undo")).toBeDisabled();
});

test("a switch of Carrefour changes the result", async ({ page }) => {
  await openPaused(page, 10);
  const before = await headline(page).innerText();
  await button(page, "Settings of Carrefour").click();
  await page.getByRole("switch", { name: /Replicat/ }).click();
  await expect(page.getByRole("switch", { name: /Replicat/ })).not.toBeChecked();
  await expect(headline(page)).not.toHaveText(before);
});

test("a node is reached by keyboard, and throttling it slows the run", async ({ page }) => {
  await openPaused(page, 10);
  const latency = async () =>
    Number.parseFloat((await pane(page, 1).locator("dd").first().innerText()).replace(",", ""));
  const before = await latency();
  await button(pane(page, 1), "Node 0").press("Enter");
  const capacity = inspector(page).getByLabel("Capacity");
  await capacity.fill(String(Number(await capacity.inputValue()) / 2));
  await capacity.press("Enter");
  await expect.poll(latency).toBeGreaterThan(before * 1.3);
});

test("a page tells why it is there, and its steps move the playhead", async ({ page }) => {
  await openPaused(page, 15);
  await page.mouse.click(...(await onCard(pane(page, 2), 0, 0.3, 0.7)));
  await expect(inspector(page).getByRole("heading", { name: "Why is this page here?" })).toBeVisible();
  const steps = inspector(page).locator(".selected").getByRole("listitem");
  await expect(steps.first()).toContainText("touched it first");
  await expect(steps.last()).toContainText(/cop|replic/i);
  await steps.first().click();
  await expect.poll(() => playhead(page)).toBeLessThan(5);
  await expect(steps.last()).toContainText(/cop|replic/i);
});

test("the table brings a variant on stage, and panes are added and removed", async ({ page }) => {
  await openPaused(page, 5);
  await button(await table(page), "Show AutoNUMA").click();
  await expect(button(pane(page, 3), "Policy: AutoNUMA")).toBeVisible();
  await button(page, "Add a policy").click();
  await page.getByRole("button", { name: /^Bind.*node 2/ }).click();
  await expect(pane(page, 4)).toContainText("2");
  await expect(button(page, "Add a policy")).toBeDisabled();
  await button(page, "Remove First-touch").click();
  await expect(pane(page, 1)).toContainText(/Carrefour.*baseline/);
});

test("stepping and scrubbing go both ways, and returning to a time restores its picture", async ({
  page,
}) => {
  await openPaused(page, 0.5);
  const start = await pane(page, 2).locator("dl").innerText();
  await button(page, "Step forward").click();
  expect(await playhead(page)).toBeGreaterThan(0.5);
  await page.getByRole("slider", { name: "Time" }).click({ position: { x: 300, y: 4 } });
  expect(await playhead(page)).toBeGreaterThan(10);
  await expect(pane(page, 2).locator("dl")).not.toHaveText(start, { useInnerText: true });
  await page.keyboard.press("Home");
  await page.keyboard.press("PageDown");
  for (let i = 0; i < 5; i++) await page.keyboard.press("ArrowLeft");
  await expect(pane(page, 2).locator("dl")).toHaveText(start, { useInnerText: true });
});

test("Space plays after a button has been clicked, instead of pressing it again", async ({ page }) => {
  await openPaused(page, 5);
  await button(page, "Back to the start").click();
  await page.keyboard.press("Space");
  await expect.poll(() => playhead(page)).toBeGreaterThan(0.5);
});

test("a policy under which the data does not fit says so", async ({ page }) => {
  await page.goto("./#v=1&s=database-fills-node&t=5");
  await pane(page, 2).getByRole("button", { name: "Policy:" }).click();
  await page.getByRole("button", { name: /^Bind.*node 0/ }).click();
  await expect(pane(page, 2)).toContainText(/does not fit/i);
});

test("a shared link restores the scenario, the moment, the view and the selection", async ({
  page,
  context,
}) => {
  await openPaused(page, 7);
  await swap(page, 2, "Interleave");
  await button(page, "Matrix").click();
  await pane(page, 2).getByRole("button", { name: "Traffic matrix" }).press("ArrowRight");
  await page.keyboard.press("ArrowRight");
  await button(page, "Share").click();
  const other = await context.newPage();
  await other.goto(await page.getByRole("textbox", { name: "Link" }).inputValue());
  await expect(headline(other)).toContainText("Interleave");
  await expect(inspector(other)).toContainText("Traffic from node 0 to node 1");
  await expect(button(other, "Matrix")).toHaveAttribute("aria-pressed", "true");
  expect(await playhead(other)).toBe(7);
});

test("a link that cannot be read is explained over the opening scenario", async ({ page }) => {
  await page.goto("./#v=9&s=streamcluster");
  await expect(page.getByRole("alert")).toContainText("newer numalab");
  await settled(page);
  await page.goto("./#v=1&z=abc");
  await expect(page.getByRole("alert")).toContainText("damaged");
  await expect(headline(page)).toContainText("Carrefour");
});
