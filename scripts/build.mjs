// Writes the app to dist/. `--quick` bundles the engine of `npm start`, which compiles sooner and is larger.

import { main } from "./lib/run.mjs";
import { bundleApp, prepareApp, prepareShippedApp } from "./lib/setup.mjs";

await main(async () => {
  await (process.argv.includes("--quick") ? prepareApp() : prepareShippedApp());
  await bundleApp();
});
