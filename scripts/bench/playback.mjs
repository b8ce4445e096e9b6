// How busy the browser's main thread is while four variants play in the production build.

import { chromium } from "@playwright/test";
import { preview } from "vite";
import { launchOptions } from "../lib/browser.mjs";
import { root } from "../lib/run.mjs";

const WINDOW_MS = 10_000;
const CASES = [
  { machine: "opteron", width: 1366, height: 768 },
  { machine: "opteron", width: 1920, height: 1080 },
  { machine: "eight-node", width: 1920, height: 1080 },
];

async function stageFourVariants(page, url, machine) {
  const settled = () => page.locator(".headline [aria-busy=false]").waitFor();
  await page.goto(`${url}#v=1&s=streamcluster&t=0`);
  await settled();
  await page.getByRole("combobox", { name: "Machine" }).selectOption(machine);
  for (const [index, policy] of ["Interleave", "AutoNUMA"].entries()) {
    await page.getByRole("button", { name: "Add a policy" }).click();
    await page
      .getByRole("dialog")
      .getByRole("button", { name: new RegExp(`^${policy}`) })
      .click();
    await page.getByRole("region", { name: `Pane ${index + 3}:` }).waitFor();
  }
  await settled();
}

/** The tasks on the page's main thread. Wall time includes waiting for a core; CPU time does not. */
function mainThreadTasks({ traceEvents }) {
  const { pid, tid } = traceEvents.find(({ name }) => name === "FireAnimationFrame");
  return traceEvents
    .filter((event) => event.name === "RunTask" && event.pid === pid && event.tid === tid && event.dur)
    .map(({ dur, tdur = dur }) => ({ wallMs: dur / 1000, cpuMs: tdur / 1000 }));
}

function countFrames(windowMs) {
  return new Promise((resolve) => {
    const end = performance.now() + windowMs;
    let frames = 0;
    const tick = (now) => (++frames && now < end ? requestAnimationFrame(tick) : resolve(frames));
    requestAnimationFrame(tick);
  });
}

async function measure(browser, url, { machine, width, height }) {
  const page = await browser.newPage({ viewport: { width, height } });
  await stageFourVariants(page, url, machine);
  await page.getByRole("button", { name: "Play", exact: true }).click();
  const categories = ["devtools.timeline", "disabled-by-default-devtools.timeline"];
  await browser.startTracing(page, { categories });
  const frames = await page.evaluate(countFrames, WINDOW_MS);
  const tasks = mainThreadTasks(JSON.parse(await browser.stopTracing()));
  const playing = await page.getByRole("button", { name: "Pause", exact: true }).isVisible();
  if (!playing) throw new Error("playback ended before the measurement did");
  await page.close();
  const busyPct = (key) => (100 * tasks.reduce((sum, task) => sum + task[key], 0)) / WINDOW_MS;
  return {
    idlePct: 100 - busyPct("wallMs"),
    cpuPct: busyPct("cpuMs"),
    longestMs: tasks.reduce((longest, { wallMs }) => Math.max(longest, wallMs), 0),
    framesPerS: (frames * 1000) / WINDOW_MS,
  };
}

export async function benchPlayback() {
  process.chdir(root);
  const browser = await chromium.launch(launchOptions());
  const port = Number(process.env.NUMALAB_TEST_PORT ?? 4317);
  const server = await preview({ preview: { host: "127.0.0.1", port }, logLevel: "warn" });
  try {
    console.log(
      `Streamcluster, four variants playing for ${WINDOW_MS / 1000} s, in Chromium ${browser.version()}`,
    );
    for (const each of CASES) {
      const { idlePct, cpuPct, longestMs, framesPerS } = await measure(
        browser,
        server.resolvedUrls.local[0],
        each,
      );
      console.log(
        `${each.machine} at ${each.width}×${each.height}:`.padEnd(28) +
          `main thread ${idlePct.toFixed(0)}% idle (on a CPU for ${cpuPct.toFixed(0)}%), ` +
          `longest task ${longestMs.toFixed(1)} ms, ` +
          `${framesPerS.toFixed(0)} frames a second`,
      );
    }
  } finally {
    await browser.close();
    await server.close();
  }
}
