// Finds a Chromium-family browser for the tests and benchmarks.

import os from "node:os";
import path from "node:path";
import { isFile, Stop, step, tool, which } from "./run.mjs";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"];

function usualPlaces() {
  if (process.platform === "darwin") {
    return ["/Applications", path.join(os.homedir(), "Applications")].flatMap((folder) =>
      ["Chromium", "Google Chrome", "Microsoft Edge"].map(
        (app) => `${folder}/${app}.app/Contents/MacOS/${app}`,
      ),
    );
  }
  if (process.platform === "win32") {
    const programs = [
      "Chromium/Application/chrome.exe",
      "Google/Chrome/Application/chrome.exe",
      "Microsoft/Edge/Application/msedge.exe",
    ];
    return ["LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"]
      .map((name) => process.env[name])
      .filter(Boolean)
      .flatMap((folder) => programs.map((program) => path.join(folder, program)));
  }
  return ["/snap/bin/chromium", "/opt/google/chrome/chrome", "/opt/microsoft/msedge/msedge"];
}

function installedBrowser() {
  const chosen = process.env.NUMALAB_BROWSER;
  if (!chosen) return NAMES.map(which).find(Boolean) ?? usualPlaces().find(isFile);
  const found = isFile(chosen) ? chosen : which(chosen);
  if (!found) throw new Stop(`NUMALAB_BROWSER names ${chosen}, which does not exist.`);
  return found;
}

/** Without an installed browser the path is undefined, and Playwright uses its own. */
export function launchOptions() {
  return {
    executablePath: installedBrowser(),
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-quic",
    ],
  };
}

export async function ensureBrowser() {
  if (installedBrowser()) return;
  try {
    await step("No browser found; fetching Playwright's Chromium", () =>
      tool("@playwright/test/cli.js", ["install", "chromium"]),
    );
  } catch {
    throw new Stop(
      "The browser tests need Chromium, Chrome or Edge, and none could be found or downloaded.\n" +
        "Install one (on Debian: apt-get install chromium), or set NUMALAB_BROWSER to its path.",
    );
  }
}
