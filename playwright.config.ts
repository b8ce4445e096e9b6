import { availableParallelism } from "node:os";
import { defineConfig } from "@playwright/test";
import { launchOptions } from "./scripts/lib/browser.mjs";
import { screenshotLaunchOptions } from "./scripts/lib/screenshots.mjs";

const port = Number(process.env.NUMALAB_TEST_PORT ?? 4317);
// Naming a server that is already running, such as `npm start`, saves a build while writing a test.
const running = process.env.NUMALAB_TEST_URL;
const baseURL = running ?? `http://127.0.0.1:${port}/`;

/** Tests that go through every lesson, page or theme. They take twice as long as the rest together. */
const LONG = /(accessibility|claims|exports|keeping|lessons|presenting|walk)\.spec|axe finds/;

export default defineConfig({
  projects: [
    { name: "browser", testDir: "tests/browser", grepInvert: LONG },
    { name: "tours", testDir: "tests/browser", grep: LONG },
    { name: "downloads", testDir: "tests/downloads" },
    {
      name: "screenshots",
      testDir: "tests/screenshots",
      snapshotPathTemplate: "{testDir}/recorded/{arg}{ext}",
      fullyParallel: true,
      use: { launchOptions: screenshotLaunchOptions() },
    },
  ],
  timeout: 120_000,
  expect: { timeout: 30_000 },
  // Playwright's default, half the cores, leaves a third of two cores idle.
  workers: Math.max(2, availableParallelism() >> 1),
  testMatch: "*.spec.ts",
  forbidOnly: true,
  reporter: "list",
  use: {
    baseURL,
    viewport: { width: 1366, height: 768 },
    launchOptions: launchOptions(),
    // The test of working offline allows them.
    serviceWorkers: "block",
    screenshot: "only-on-failure",
  },
  webServer: running
    ? undefined
    : {
        command: `node node_modules/vite/bin/vite.js preview --host 127.0.0.1 --port ${port} --strictPort`,
        url: baseURL,
        // A server that is killed leaves its lock, and the next suite's may then refuse to start.
        gracefulShutdown: { signal: "SIGINT", timeout: 5000 },
      },
});
