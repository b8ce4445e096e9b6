// The page's memory over ten minutes of playing, swapping and scrubbing through all labs. Linux only.

import { goTo } from "../lib/pages.mjs";
import { inChromium, megabytes } from "./chromium.mjs";

const MINUTES = 10;
const LABS = [
  "Page placement",
  "Remote paging",
  "Coherence",
  "VM mapping",
  "Persistence",
  "Memory controller",
];

async function swap(page, round) {
  await page.locator(".pane-head button").first().click();
  const choices = page.locator(":popover-open button.entry:enabled").filter({ hasNotText: /own|script/i });
  await choices.first().waitFor({ timeout: 5000 });
  await choices.nth(round % (await choices.count())).click({ timeout: 5000 });
}

/** Each round has a seed of its own, so that its runs are new and the caches must let go of old ones. */
async function visit(page, lab, round) {
  const button = (name) => page.getByRole("button", { name, exact: true });
  const settled = () => page.locator(".headline [aria-busy=false]").waitFor();
  await goTo(page, lab);
  await settled();
  await page.evaluate((seed) => {
    const { text } = history.state;
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", `seed = ${seed}\n${text.replace(/^seed = .*$/m, "")}`);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, round + 2);
  await page.waitForFunction((seed) => history.state.text.startsWith(`seed = ${seed}\n`), round + 2);
  await settled();
  // The menu closes if the pasted scenario arrives only now.
  await swap(page, round).catch(() => swap(page, round));
  await page.keyboard.press("Escape");
  await settled();
  await button("Over time").click();
  const { x, y, width, height } = await page.getByRole("slider", { name: "Time" }).boundingBox();
  await page.mouse.move(x + 0.9 * width, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + 0.1 * width, y + height / 2, { steps: 20 });
  await page.mouse.up();
  if (await button("Play").isVisible()) await button("Play").click();
  await page.waitForTimeout(1000);
}

async function soak(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, serviceWorkers: "block" });
  page.on("pageerror", (error) => console.log(`  error in the page: ${error.message}`));
  await page.goto(url);
  const [devtools, began] = [await page.context().newCDPSession(page), performance.now()];
  for (let [minute, round] = [1, 0]; minute <= MINUTES; minute++) {
    for (; performance.now() - began < 60_000 * minute; round++)
      for (const lab of LABS) await visit(page, lab, round);
    await devtools.send("HeapProfiler.collectGarbage");
    const { usedSize } = await devtools.send("Runtime.getHeapUsage");
    const { nodes } = await devtools.send("Memory.getDOMCounters");
    console.log(
      `  minute ${minute}, ${round * LABS.length} swaps: ${await megabytes(browser, "VmRSS")} MB resident, ` +
        `${(usedSize / 1e6).toFixed(1)} MB of JavaScript, ${nodes} DOM nodes`,
    );
  }
}

export async function bench() {
  if (process.platform !== "linux") return console.log("The soak needs Linux.\n");
  await inChromium(soak);
}
