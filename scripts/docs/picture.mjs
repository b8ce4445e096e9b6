// The README's moving picture: the production build, filmed frame by frame on a clock that the script turns.

import { writeFileSync } from "node:fs";
import path from "node:path";
import gifenc from "gifenc";
import { PNG } from "pngjs";
import { inChromium } from "../bench/chromium.mjs";
import { root } from "../lib/run.mjs";

const SIZE = { width: 1280, height: 720 };
const FRAME_MS = 100;
const SCENES = [
  { link: "s=streamcluster&t=3", frames: 40 },
  { link: "s=cloud&t=20", frames: 20 },
  { link: "s=crash&t=2", frames: 25 },
];
const UNCHANGED = 255;

async function shoot(browser, url, { link, frames }) {
  const page = await browser.newPage({ viewport: SIZE, colorScheme: "dark", serviceWorkers: "block" });
  await page.clock.install();
  await page.goto(`${url}#v=1&${link}`);
  await page.locator(".headline [aria-busy=false]").waitFor();
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 2000);
  await page.keyboard.press("Space");
  const shots = [];
  while (shots.length < frames) {
    await page.clock.runFor(FRAME_MS);
    shots.push(PNG.sync.read(await page.screenshot()).data);
  }
  await page.close();
  return shots;
}

/** A frame holds only what differs from the one before, which makes the file a tenth of the size. */
function encode(gif, shots) {
  const palette = gifenc.quantize(new Uint8Array(Buffer.concat([shots[0], shots.at(-1)])), UNCHANGED);
  const frames = shots.map((shot) => gifenc.applyPalette(new Uint8Array(shot), palette));
  for (const [index, frame] of frames.entries()) {
    const changes = frame.map((colour, at) => (colour === frames[index - 1]?.[at] ? UNCHANGED : colour));
    const options = { palette, delay: FRAME_MS, transparent: true, transparentIndex: UNCHANGED, dispose: 1 };
    gif.writeFrame(changes, SIZE.width, SIZE.height, options);
  }
}

export const film = () =>
  inChromium(async (browser, url) => {
    const gif = gifenc.GIFEncoder();
    for (const scene of SCENES) encode(gif, await shoot(browser, url, scene));
    gif.finish();
    writeFileSync(path.join(root, "docs/images/numalab.gif"), gif.bytes());
  });
