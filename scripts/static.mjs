// `npm run static`: the command line with the app in it, for any Linux of this architecture.

import { copyFileSync, mkdirSync } from "node:fs";
import path from "node:path";
import { main, Stop, step } from "./lib/run.mjs";
import { cargo, nativeBinary, targetDir } from "./lib/rust.mjs";
import { bundleApp, prepareShippedApp } from "./lib/setup.mjs";

await main(async () => {
  if (process.platform !== "linux") throw new Stop("The static binary is built on Linux.");
  await prepareShippedApp();
  await bundleApp();
  const binary = ["--locked", "--release", "-p", "numalab-cli", "--bin", "numalab"];
  await step("Linking the command line statically", () =>
    cargo(["rustc", ...binary, "--", "-C", "target-feature=+crt-static"]),
  );
  // The next ordinary build would replace it.
  const kept = path.join(targetDir, "static/numalab");
  mkdirSync(path.dirname(kept), { recursive: true });
  copyFileSync(nativeBinary, kept);
  console.log(kept);
});
