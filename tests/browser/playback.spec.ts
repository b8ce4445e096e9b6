import { expect, test } from "./fixtures";
import { button, openPaused, pane, playhead, settled, table } from "./workbench";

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
