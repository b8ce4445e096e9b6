// The tutorials' screenshots. Each scene does what its tutorial tells the reader to do, on the same files.

import { writeFileSync } from "node:fs";
import path from "node:path";
import gifenc from "gifenc";
import { PNG } from "pngjs";
import { inChromium } from "../bench/chromium.mjs";
import { root } from "../lib/run.mjs";

const SCREEN = { width: 1280, height: 720 };
const COLOURS = 256;

const button = (page, name) => page.getByRole("button", { name, exact: true });
const open = (page, ...files) =>
  page.locator(".masthead input[type=file]").setInputFiles(files.map((file) => path.join(root, file)));
const compared = (page) => page.locator(".headline [aria-busy=false]").waitFor();
const lessonRead = (page) => page.locator(".lesson-step[aria-busy=false]").waitFor();

async function openSolver(page) {
  await open(page, "public/samples/solver.data.gz", "examples/production.txt", "public/samples/solver.c");
  await page.getByRole("heading", { level: 1, name: /^Fix solver\.c/ }).waitFor();
  await button(page, "Dismiss").click();
}

/** By the picture's name: the link that opens the scene, and the steps after that. */
const SCENES = {
  "teacher-comparison": { link: "s=streamcluster&t=10", act: compared },
  "teacher-vote": {
    link: "lesson=congestion&step=3",
    async act(page) {
      await lessonRead(page);
      await page.keyboard.press("p");
    },
  },
  "teacher-homework": {
    link: "homework=week-1",
    async act(page) {
      await page.getByLabel(/student id/i).fill("s17");
      await page.keyboard.press("Enter");
      await page.getByText("How many requests are remote?").first().waitFor();
    },
  },
  "engineer-explorer": { link: "s=streamcluster&page=traces", act: openSolver },
  "engineer-decide": {
    link: "s=streamcluster&page=traces",
    async act(page) {
      await openSolver(page);
      await page.keyboard.press("v");
      await page.getByText("What if").first().waitFor();
    },
  },
  "admin-diagnose": {
    link: "page=diagnose",
    async act(page) {
      await open(page, "examples/session.txt");
      await page.getByRole("heading", { level: 1, name: /indexer/ }).waitFor();
    },
  },
  "admin-live": {
    link: "page=live",
    async act(page) {
      await page.getByRole("region", { name: "Summary" }).getByText("database").first().waitFor();
      await button(page, "Pause").click();
    },
  },
};

/** With few colours, a screenshot packs into about half the size. */
function small(screenshot) {
  const picture = PNG.sync.read(screenshot);
  const pixels = new Uint8Array(picture.data);
  const palette = gifenc.quantize(pixels, COLOURS);
  for (const [at, colour] of gifenc.applyPalette(pixels, palette).entries())
    picture.data.set(palette[colour], 4 * at);
  return PNG.sync.write(picture, { colorType: 2, filterType: 0, deflateLevel: 9, deflateStrategy: 0 });
}

export const takeScreenshots = () =>
  inChromium(async (browser, url) => {
    for (const [name, { link, act }] of Object.entries(SCENES)) {
      const page = await browser.newPage({ viewport: SCREEN, colorScheme: "light", serviceWorkers: "block" });
      page.setDefaultTimeout(120_000);
      await page.goto(`${url}#v=1&${link}`);
      await act(page);
      await page.locator("[aria-busy=true]").first().waitFor({ state: "hidden" });
      await page.mouse.move(0, 0);
      // Canvases and charts follow the page a few frames later, and nothing in the DOM says when.
      await page.waitForTimeout(2000);
      writeFileSync(path.join(root, `docs/images/${name}.png`), small(await page.screenshot()));
      await page.close();
    }
  });
