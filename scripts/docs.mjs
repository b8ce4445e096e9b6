// `npm run docs [PART]...`: writes the parts of the manual that come from the product itself.

import { writeFileSync } from "node:fs";
import { claimsFiles } from "./docs/claims.mjs";
import { ensureBrowser } from "./lib/browser.mjs";
import { main, Stop, step } from "./lib/run.mjs";
import { buildNative, bundleApp, prepareApp } from "./lib/setup.mjs";

async function readyApp() {
  await prepareApp();
  await ensureBrowser();
  await bundleApp();
}

// The browser's parts are imported late, because a fresh clone has no npm packages until `readyApp`.
const parts = {
  async picture() {
    await readyApp();
    await step("Filming the app", (await import("./docs/picture.mjs")).film);
  },
  async screenshots() {
    await readyApp();
    await step("Taking the screenshots", (await import("./docs/screenshots.mjs")).takeScreenshots);
  },
  async claims() {
    await buildNative();
    await step("Judging the claims", async () => {
      for (const [file, text] of Object.entries(await claimsFiles())) writeFileSync(file, text);
    });
  },
};

await main(async () => {
  const chosen = process.argv.slice(2);
  const unknown = chosen.find((name) => !Object.hasOwn(parts, name));
  if (unknown)
    throw new Stop(`There is no part "${unknown}". Choose from: ${Object.keys(parts).join(", ")}.`);
  for (const name of chosen.length > 0 ? chosen : Object.keys(parts)) await parts[name]();
});
