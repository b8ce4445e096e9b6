// The real window. Its screenshots go to test-results/desktop.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { numalabJson } from "../corpus/support.mjs";
import { hasOneNode, SWEEPS, serve, started, until } from "../live/support.mjs";
import { asWindowUser, openWindow, unpack } from "./driver.mjs";

const folder = unpack();
const WHAT_IF = '//section[@aria-label="What if?"]';

test("the package has the command line, and the window refuses root", () => {
  assert.match(
    spawnSync(path.join(folder, "usr/bin/numalab"), ["--version"], { encoding: "utf8" }).stdout,
    /^numalab \d/,
  );
  if (process.getuid() === 0)
    assert.match(
      spawnSync(path.join(folder, "usr/bin/numalab-desktop"), { encoding: "utf8" }).stderr,
      /does not run as root/,
    );
});

test("the window shows this host, runs the labs on a demo load, records and reopens, and attaches", async (context) => {
  const { sees, click, visit, type, run, shoot, framesPerSecond } = await openWindow(context, folder);
  const [, cpus, gib] = await sees(/nodes?, (\d+) CPUs?, ([\d.]+) GiB/);
  assert.equal(Number(cpus), os.cpus().length);
  assert.ok(Math.abs(gib - os.totalmem() / 2 ** 30) <= 0.5);

  await click("Run a demo load");
  await sees(/\d samples in this reading/);
  await click("Record");
  await sees(/Stop and open/);
  await shoot("live");
  for (const [lab, result] of [
    ["Page placement", /Carrefour/],
    ["Remote paging", /LRU/],
    ["Coherence", /stale/i],
  ]) {
    await click(lab, WHAT_IF);
    await sees(/demo load at .*/);
    await sees(result);
    assert.match(await run("return history.state.text"), /name = "demo load at /);
    context.diagnostic(`${lab}: ${(await framesPerSecond()).toFixed(0)} frames a second`);
    await shoot(lab.toLowerCase().replace(" ", "-"));
    await visit("Live");
  }

  await click("Stop and open");
  const [, samples] = await sees(/What this trace can tell[\s\S]*?Samples\s+([\d,]+)/);
  await shoot("recording");
  const recordings = path.join(folder, "home", "numalab");
  assert.equal(
    numalabJson("inspect", path.join(recordings, readdirSync(recordings)[0])).samples,
    Number(samples.replaceAll(",", "")),
  );

  await visit("Live");
  await click("Other sources");
  await type("address", (await serve(context, "--pid", String(process.pid))).url);
  await click("Attach");
  await sees(new RegExp(`process ${process.pid}\\s+Close`));
});

test("the window samples a chosen process, feeds a lab, and records here and on a server", async (context) => {
  const { sees, click, visit, type, run, shoot, hasTraffic } = await openWindow(context, folder);
  const program = started(context, process.execPath, ["-e", SWEEPS], asWindowUser);
  const record = async () => {
    await sees(/[1-9]\d* samples (of CPU time|in this reading)/);
    await click("Record", WHAT_IF);
    await sees(/Stop and open \([\d.]+ [KM]iB\)/);
    await sleep(2000);
    await click("Stop and open");
    await sees(/What this trace can tell[\s\S]*?(Samples|Addresses)\s+[1-9]/);
  };
  await sees(/Follow a process/);
  await type("pid", String(program.pid));
  await click("Follow");
  if (hasOneNode) await hasTraffic();
  await shoot("live-timer");
  await click("Page placement", WHAT_IF);
  // The lab shows its earlier scenario until the samples are there.
  await until(
    "the samples",
    async () => /name = "\S+ at [\d:]+/.test(await run("return history.state.text")),
    120,
  );
  await sees(/First-touch[\s\S]*Latency/);
  await visit("Live");
  await record();

  await visit("Live");
  await click("Close");
  await click("Other sources");
  await type("address", (await serve(context, "--pid", String(program.pid))).url);
  await click("Attach");
  await record();
  // Only a server's recording is not yet a file on this computer.
  await sees(/Save the recording/);
  await shoot("served-recording");
});
