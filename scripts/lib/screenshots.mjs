// The one browser and the few fonts with which screenshots are taken, so that they are the same on every machine.

import path from "node:path";
import { launchOptions } from "./browser.mjs";
import { isFile, root, Stop } from "./run.mjs";

const BROWSER = "/usr/bin/chromium-headless-shell";
const FONTS = ["DejaVuSans.ttf", "DejaVuSansMono.ttf"].map(
  (name) => `/usr/share/fonts/truetype/dejavu/${name}`,
);

export function requireScreenshotTools() {
  if ([BROWSER, ...FONTS].every(isFile)) return;
  throw new Stop(
    "The screenshots are taken with Debian's browser and fonts, since any others draw other pixels.\n" +
      "On Debian, run: apt-get install chromium-headless-shell fonts-dejavu-core",
  );
}

export const screenshotLaunchOptions = () => ({
  executablePath: BROWSER,
  env: { ...process.env, FONTCONFIG_FILE: path.join(root, "tests/screenshots/fonts.conf") },
  args: [
    ...launchOptions().args,
    "--font-render-hinting=none",
    "--disable-lcd-text",
    "--disable-skia-runtime-opts",
  ],
});
