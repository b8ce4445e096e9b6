// Servers that a test starts on loopback, and ends.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "@playwright/test";
import { launchOptions } from "../../scripts/lib/browser.mjs";
import { binary } from "../corpus/support.mjs";

export const hasOneNode =
  readdirSync("/sys/devices/system/node").filter((name) => /^node\d/.test(name)).length === 1;

/** Three threads that keep copying one buffer, which no cache holds. So some of it is remote, whoever is seen to fill it. */
export const SWEEPS = `
  const sweep = (memory) => {
    for (;;) memory.copyWithin(0, 2 ** 28);
  };
  const workerData = new Uint8Array(new SharedArrayBuffer(2 ** 29)).fill(1);
  const start = () => new worker_threads.Worker(\`(\${sweep})(require("worker_threads").workerData)\`, { eval: true, workerData });
  Promise.all([start(), start()].map((worker) => events.once(worker, "online"))).then(() => sweep(workerData));`;

export function started(context, command, args, options = {}) {
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "inherit"], ...options });
  context.after(() => child.kill("SIGKILL"));
  return child;
}

export const serve = (context, ...args) => serveOn(context, 0, ...args);

export async function serveOn(context, port, ...args) {
  const child = started(context, binary, ["serve", "--json", "--port", String(port), ...args]);
  const [line] = await once(createInterface(child.stdout), "line");
  return { child, ...JSON.parse(line) };
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** The first truthy result. A failure counts as not yet. */
export async function until(what, attempt, seconds = 60) {
  let failure;
  for (const end = Date.now() + 1000 * seconds; Date.now() < end; await sleep(200)) {
    const result = await Promise.resolve()
      .then(attempt)
      .catch((error) => {
        failure = error;
      });
    if (result) return result;
  }
  throw new Error(`Gave up waiting for ${what}.`, { cause: failure });
}

export async function openPage(context, url) {
  const browser = await chromium.launch(launchOptions());
  context.after(() => browser.close());
  const tabs = await browser.newContext({ viewport: { width: 1366, height: 768 }, reducedMotion: "reduce" });
  const page = await tabs.newPage();
  const crashes = [];
  page.on("pageerror", (error) => crashes.push(error.message));
  page.setDefaultTimeout(60_000);
  await page.goto(url);
  return { page, crashes, button: (name) => page.getByRole("button", { name, exact: true }) };
}
