// Sets up what is missing, then serves the app. Arguments such as --port and --host go to Vite.

import { main, root } from "./lib/run.mjs";
import { prepareApp } from "./lib/setup.mjs";

function hasDesktop() {
  if (process.env.CI || process.env.SSH_CONNECTION) return false;
  return process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

await main(async () => {
  await prepareApp();
  process.chdir(root);
  process.argv.push("--clearScreen", "false", ...(hasDesktop() ? ["--open"] : []));
  // Vite runs in this process, so that stopping the script leaves no server behind.
  await import("../node_modules/vite/bin/vite.js");
});
