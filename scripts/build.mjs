import { main } from "./lib/run.mjs";
import { bundleApp, prepareApp } from "./lib/setup.mjs";

await main(async () => {
  await prepareApp();
  await bundleApp();
});
