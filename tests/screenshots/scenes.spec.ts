// Paused scenes against their recorded pictures. After a change that is meant, `npm run screenshots` records them again.
import type { Page } from "@playwright/test";
import { PNG } from "pngjs";
import { atStep } from "../browser/classroom";
import { expect, test } from "../browser/fixtures";
import { button, settled } from "../browser/workbench";

interface Scene {
  /** Each built-in scenario fixes its seed, and `t` pauses it. */
  link: string;
  colorScheme?: "dark";
  viewport?: { width: number; height: number };
  /** Brings the page to rest, if it is no lab. */
  prepare?: (page: Page) => Promise<unknown>;
}

const PHONE = { width: 390, height: 844 };

async function voteOnProjector(page: Page): Promise<void> {
  await atStep(page, 2);
  await page.keyboard.press("p");
  await page.keyboard.press("c");
  await button(page, "Pause").click();
  await page.keyboard.press("End");
  await settled(page);
}

async function examineTrace(page: Page): Promise<void> {
  await atStep(page, 3);
  await button(page, "Leave the lesson").click();
  await expect(page.locator(".explore[data-exact=true]")).toBeVisible();
  await page.keyboard.press("End");
}

const SCENES: Record<string, Scene> = {
  placement: { link: "s=streamcluster&t=10" },
  "placement-pages-dark": { link: "s=handoff&t=5&view=pages&dock=table", colorScheme: "dark" },
  "placement-phone": { link: "s=local-remote&t=0.000005", viewport: PHONE },
  "coherence-list": { link: "s=list&t=0.00034" },
  "coherence-fabric-dark": { link: "s=hash-table&t=0.005", colorScheme: "dark" },
  "paging-rack": { link: "s=rebuild&t=0.1" },
  "paging-table-phone-dark": { link: "s=belady&t=0.003&view=table", colorScheme: "dark", viewport: PHONE },
  vm: { link: "s=co-location&t=5" },
  controller: { link: "s=interference&t=0.0001" },
  persistence: { link: "s=crash&t=11" },
  explorer: { link: "lesson=reading-a-trace&step=3", prepare: examineTrace },
  "lesson-projector": {
    link: "lesson=replacement&step=2",
    viewport: { width: 1024, height: 768 },
    prepare: voteOnProjector,
  },
  plan: { link: "page=plan", prepare: (page) => expect(page.locator("main .command").first()).toBeVisible() },
};

/** Half the size and 16 levels of each colour. The file is small, and a browser's way of smoothing edges counts for little. */
function reduced(file: Buffer): Buffer {
  const whole = PNG.sync.read(file);
  const half = new PNG({ width: whole.width >> 1, height: whole.height >> 1 });
  for (let at = 0; at < half.data.length; at++) {
    const pixel = at >> 2;
    const corner = 8 * (Math.floor(pixel / half.width) * whole.width + (pixel % half.width)) + (at % 4);
    const below = corner + 4 * whole.width;
    const mean =
      (whole.data[corner] + whole.data[corner + 4] + whole.data[below] + whole.data[below + 4]) / 4;
    half.data[at] = 17 * Math.round(mean / 17);
  }
  return PNG.sync.write(half, { colorType: 2, filterType: 0, deflateStrategy: 0 });
}

/** Close-ups and fonts arrive a moment after the runs, so the picture counts once it has stopped changing. */
async function stillPicture(page: Page): Promise<Buffer> {
  let [before, now]: Buffer[] = [Buffer.of(), Buffer.of()];
  const hasStopped = async () => {
    [before, now] = [now, await page.screenshot({ animations: "disabled" })];
    return now.equals(before);
  };
  await expect.poll(hasStopped, { intervals: [300] }).toBe(true);
  return reduced(now);
}

for (const [name, { link, colorScheme = "light", viewport, prepare = settled }] of Object.entries(SCENES)) {
  test(name, async ({ page }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    if (viewport) await page.setViewportSize(viewport);
    await page.goto(`./#v=1&${link}`);
    await prepare(page);
    await expect(page.locator(".stack progress, [aria-busy=true]")).toHaveCount(0);
    await page.mouse.move(0, 0);
    expect(await stillPicture(page)).toMatchSnapshot(`${name}.png`, { threshold: 0.1, maxDiffPixels: 3 });
  });
}
