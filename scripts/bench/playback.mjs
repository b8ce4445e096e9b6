// How busy the browser's main thread is while variants play in the production build.

import { inChromium, tasksDuring } from "./chromium.mjs";

const WINDOW_MS = 10_000;
const CASES = [
  { machine: "opteron", width: 1366, height: 768 },
  { machine: "opteron", width: 1920, height: 1080 },
  { machine: "eight-node", width: 1920, height: 1080 },
  { machine: "numaconnect", width: 1920, height: 1080 },
  { machine: "opteron", width: 1366, height: 768, added: [], slowdown: 4 },
  // From 20 s on, all twenty VMs run.
  { scene: "s=cloud&t=20", machine: "numaconnect", width: 1366, height: 768, added: [] },
  { scene: "s=cloud&t=20", machine: "numaconnect", width: 1920, height: 1080, added: [] },
];

async function stageVariants(page, url, scene, machine, added) {
  const settled = () => page.locator(".headline [aria-busy=false]").waitFor();
  await page.goto(`${url}#v=1&${scene}`);
  await settled();
  await page.getByRole("combobox", { name: "Machine" }).selectOption(machine);
  for (const [index, policy] of added.entries()) {
    await page.getByRole("button", { name: "Add a policy" }).click();
    await page
      .getByRole("dialog")
      .getByRole("button", { name: new RegExp(`^${policy}`) })
      .click();
    await page.getByRole("region", { name: `Pane ${index + 3}:` }).waitFor();
  }
  await settled();
}

function countFrames(windowMs) {
  return new Promise((resolve) => {
    const end = performance.now() + windowMs;
    let frames = 0;
    const tick = (now) => (++frames && now < end ? requestAnimationFrame(tick) : resolve(frames));
    requestAnimationFrame(tick);
  });
}

/** From a click to the next paint, by the browser's event timing, which reports nothing under 16 ms. */
async function slowestAnswer(page) {
  await page.evaluate(() => {
    globalThis.slowest = 16;
    const note = (list) => {
      globalThis.slowest = Math.max(globalThis.slowest, ...list.getEntries().map(({ duration }) => duration));
    };
    new PerformanceObserver(note).observe({ type: "event", durationThreshold: 16 });
  });
  for (const name of [
    /^Pause$/,
    /^Play$/,
    /^(Matrix|Map)$/,
    /^Machine$/,
    /^(Policy: First-touch|Mapper: Vanilla)$/,
  ]) {
    await page.getByRole("button", { name }).click();
    await page.waitForTimeout(500);
  }
  return page.evaluate(() => globalThis.slowest);
}

async function measure(
  browser,
  url,
  { scene = "s=streamcluster&t=0", machine, width, height, added = ["Interleave", "AutoNUMA"], slowdown = 1 },
) {
  const page = await browser.newPage({ viewport: { width, height }, serviceWorkers: "block" });
  await stageVariants(page, url, scene, machine, added);
  await (await page.context().newCDPSession(page)).send("Emulation.setCPUThrottlingRate", { rate: slowdown });
  await page.getByRole("button", { name: "Play", exact: true }).click();
  const [frames, tasks] = await tasksDuring(page, () => page.evaluate(countFrames, WINDOW_MS));
  const playing = await page.getByRole("button", { name: "Pause", exact: true }).isVisible();
  if (!playing) throw new Error("playback ended before the measurement did");
  const answerMs = await slowestAnswer(page);
  await page.close();
  const busyPct = (key) => (100 * tasks.reduce((sum, task) => sum + task[key], 0)) / WINDOW_MS;
  return {
    variants: 2 + added.length,
    slowdown,
    answerMs,
    idlePct: 100 - busyPct("wallMs"),
    cpuPct: busyPct("cpuMs"),
    longestMs: tasks.reduce((longest, { wallMs }) => Math.max(longest, wallMs), 0),
    framesPerS: (frames * 1000) / WINDOW_MS,
  };
}

export const bench = () =>
  inChromium(async (browser, url) => {
    console.log(`Playing for ${WINDOW_MS / 1000} s, in Chromium ${browser.version()}`);
    for (const each of CASES) {
      const { idlePct, cpuPct, longestMs, framesPerS, variants, slowdown, answerMs } = await measure(
        browser,
        url,
        each,
      );
      console.log(
        `${variants} on ${each.machine} at ${each.width}×${each.height}, CPU slowed ${slowdown}×: ` +
          `main thread ${idlePct.toFixed(0)}% idle (on a CPU for ${cpuPct.toFixed(0)}%), ` +
          `longest task ${longestMs.toFixed(1)} ms, ` +
          `${framesPerS.toFixed(0)} frames a second, slowest click ${answerMs} ms`,
      );
    }
  });
