// `npm test [SUITE [ARGUMENTS]]`: builds what a suite needs and runs it.

import { readdirSync } from "node:fs";
import path from "node:path";
import { ensureBrowser } from "./lib/browser.mjs";
import { prepareDesktopTest } from "./lib/desktop.mjs";
import { main, root, run, Stop, step, tool } from "./lib/run.mjs";
import { cargo } from "./lib/rust.mjs";
import { requireScreenshotTools } from "./lib/screenshots.mjs";
import { buildNative, bundleApp, installPackages, prepareApp } from "./lib/setup.mjs";

function once(work) {
  let result;
  return () => {
    result ??= work();
    return result;
  };
}

const app = once(prepareApp);
const native = once(() => buildNative("checked"));

// Node 20 expands no patterns, and nor does the shell on Windows.
function nodeTests(folder, args) {
  const files = readdirSync(path.join(root, folder)).filter((name) => name.endsWith(".test.mjs"));
  if (files.length === 0) throw new Stop(`There are no tests in ${folder}.`);
  const paths = files.map((name) => path.join(folder, name));
  return run(process.execPath, ["--test", "--test-reporter=spec", ...args, ...paths]);
}

const playwright = (project) => (args) =>
  tool("@playwright/test/cli.js", ["test", `--project=${project}`, ...args]);

// On two cores, Node would run one file at a time.
const TWO_AT_ONCE = "--test-concurrency=2";

const suites = {
  engine: { needs: [], run: (args) => cargo(["test", "--locked", "--profile", "checked", ...args]) },
  app: { needs: [app], run: (args) => tool("vitest/vitest.mjs", ["run", ...args]) },
  parity: { needs: [app, native], run: (args) => nodeTests("tests/parity", args) },
  browser: { needs: [app, ensureBrowser, bundleApp], run: playwright("browser") },
  tours: { needs: [app, ensureBrowser, bundleApp], run: playwright("tours") },
  screenshots: { needs: [requireScreenshotTools, app, bundleApp], run: playwright("screenshots") },
  downloads: {
    needs: [native, () => prepareApp("starter"), ensureBrowser, bundleApp],
    async run(args) {
      await nodeTests("tests/downloads", []);
      await playwright("downloads")(args);
    },
  },
  // The binary embeds the app, so that is bundled first.
  live: { needs: [app, ensureBrowser, bundleApp, native], run: (args) => nodeTests("tests/live", args) },
  desktop: {
    needs: [app, bundleApp, native, prepareDesktopTest],
    run: (args) => nodeTests("tests/desktop", args),
  },
  stress: { needs: [app, native], run: (args) => nodeTests("tests/stress", [TWO_AT_ONCE, ...args]) },
  package: {
    needs: [app, ensureBrowser],
    run: (args) => nodeTests("tests/package", ["--test-concurrency=1", ...args]),
  },
  extending: { needs: [installPackages], run: (args) => nodeTests("tests/extending", args) },
  recording: {
    needs: [native],
    run: (args) => nodeTests("tests/recording", ["--test-concurrency=1", ...args]),
  },
  corpus: { needs: [native], run: (args) => nodeTests("tests/corpus", [TWO_AT_ONCE, ...args]) },
  guest: { needs: [native], run: (args) => nodeTests("tests/guest", [TWO_AT_ONCE, ...args]) },
};

await main(async () => {
  const [chosen, ...args] = process.argv.slice(2);
  if (chosen && !Object.hasOwn(suites, chosen)) {
    throw new Stop(`There is no suite "${chosen}". Choose from: ${Object.keys(suites).join(", ")}.`);
  }
  for (const name of chosen ? [chosen] : ["app", "browser", "engine", "parity"]) {
    for (const need of suites[name].needs) await need();
    await step(`Running the ${name} tests`, () => suites[name].run(args));
  }
});
