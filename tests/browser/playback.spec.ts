import { expect, test } from "./fixtures";
import { button, openPaused, pane, playhead, settled, table } from "./workbench";

const WATCH_MS = 6000;

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** Microseconds on a processor, so that other programs on the machine do not count. */
  tdur?: number;
}

test("four panes play with the main thread mostly idle and no long task", async ({ page, browser }) => {
  await openPaused(page, 2);
  const rows = await table(page);
  for (const label of ["Interleave", "AutoNUMA"]) await button(rows, `Show ${label}`).click();
  await expect(pane(page, 4)).toBeVisible();
  await settled(page);
  await button(page, "Over time").click();
  await button(page, "Play").click();

  await browser.startTracing(page, {
    categories: ["devtools.timeline", "disabled-by-default-devtools.timeline"],
  });
  const started = Date.now();
  await page.waitForTimeout(WATCH_MS);
  const watchedMs = Date.now() - started;
  const events: TraceEvent[] = JSON.parse((await browser.stopTracing()).toString()).traceEvents;

  const frames = events.filter(({ name }) => name === "FireAnimationFrame");
  const tasksMs = events
    .filter(({ name, pid, tid }) => name === "RunTask" && pid === frames[0]?.pid && tid === frames[0]?.tid)
    .map(({ tdur = 0 }) => tdur / 1000);
  const busy = tasksMs.reduce((sum, ms) => sum + ms, 0) / watchedMs;
  const longestMs = tasksMs.reduce((a, b) => Math.max(a, b), 0);
  const perSecond = (1000 * frames.length) / watchedMs;
  console.log(
    `busy ${(100 * busy).toFixed(0)}%, longest task ${longestMs.toFixed(0)} ms, ${perSecond.toFixed(0)} frames/s`,
  );

  expect(await playhead(page)).toBeGreaterThan(6);
  expect(busy).toBeGreaterThan(0);
  expect(busy).toBeLessThan(0.5);
  expect(longestMs).toBeLessThan(50);
});
