import { expect, test } from "./fixtures";
import { button, drop, openPaused, pane, playhead, settled, table } from "./workbench";

test("four panes play on one playhead, each with its own progress", async ({ page }) => {
  await openPaused(page, 2);
  const rows = await table(page);
  for (const label of ["Interleave", "AutoNUMA"]) await button(rows, `Show ${label}`).click();
  await expect(pane(page, 4)).toBeVisible();
  await settled(page);
  const done = async (number: number) =>
    Number((await pane(page, number).innerText()).match(/(\d+)% done/)?.[1]);
  const before = await Promise.all([1, 2, 3, 4].map(done));

  await button(page, "Over time").click();
  await button(page, "Play").click();
  await expect.poll(() => playhead(page)).toBeGreaterThan(5);
  await button(page, "Pause").click();
  for (const [index, share] of before.entries())
    await expect.poll(() => done(index + 1)).toBeGreaterThan(share);
  expect(await done(2)).toBeGreaterThan(await done(1));
});

test("undo that is held down loses no step, and stays in the app", async ({ page }) => {
  await page.goto("./#v=1&s=belady&t=0");
  await settled(page);
  const first = await page.evaluate(() => history.state.text);
  for (const seed of [2, 3, 4, 5]) {
    await drop(page, "edited.toml", Buffer.from(`seed = ${seed}\n${first}`));
    await page.waitForFunction((start) => history.state.text.startsWith(start), `seed = ${seed}\n`);
  }
  const hold = (shiftKey: boolean) =>
    page.evaluate(async (shiftKey) => {
      for (let repeat = 0; repeat < 30; repeat++) {
        document.body.dispatchEvent(
          new KeyboardEvent("keydown", { key: "z", ctrlKey: true, shiftKey, bubbles: true }),
        );
        await new Promise((resolve) => setTimeout(resolve, 5));
      }
    }, shiftKey);
  await hold(false);
  await expect(button(page, "Undo")).toBeDisabled();
  await settled(page);
  expect(await page.evaluate(() => history.state.text)).toBe(first);
  await hold(true);
  await expect(button(page, "Redo")).toBeDisabled();
  expect(await page.evaluate(() => history.state.text)).toBe(`seed = 5\n${first}`);
});
