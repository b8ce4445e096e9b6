// `npm run desktop` builds and starts the desktop app, and `npm run desktop:deb` packs it with the command line.
// `--bundle KIND` packs any other of Tauri's kinds.

import { buildDesktop, bundleDesktop, desktopBinary, requireWebKit } from "./lib/desktop.mjs";
import { main, run } from "./lib/run.mjs";
import { buildNative, bundleApp, prepareApp, prepareShippedApp } from "./lib/setup.mjs";

await main(async () => {
  await requireWebKit();
  const [option, bundles = "deb"] = process.argv.slice(2);
  const isPacked = ["--deb", "--bundle"].includes(option);
  await (isPacked ? prepareShippedApp() : prepareApp());
  await bundleApp();
  if (isPacked) {
    await buildNative();
    await bundleDesktop(["--bundles", bundles]);
    return;
  }
  await buildDesktop(["--no-bundle"]);
  await run(desktopBinary, process.argv.slice(2));
});
