// Sets up what is missing, then serves the app. Arguments such as --port and --host go to Vite.

import { main, tool } from "./lib/run.mjs";
import { prepareApp } from "./lib/setup.mjs";

function hasDesktop() {
  if (process.env.CI || process.env.SSH_CONNECTION) return false;
  return process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

await main(async () => {
  await prepareApp();
  const open = hasDesktop() ? ["--open"] : [];
  await tool("vite/bin/vite.js", ["--clearScreen", "false", ...process.argv.slice(2), ...open]);
});
