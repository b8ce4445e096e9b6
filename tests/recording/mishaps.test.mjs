// Programs that end, sleep or may not be sampled, and real programs that have nothing wrong with them.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { asUser, attempt, copied, explore, inFolder, json, numalabPath, record, tool } from "./support.mjs";

tool("gcc", "-O2", "-g", "-fopenmp", copied("solver.c"), "-o", "solver");

test("a process that is attached to and then killed leaves a recording with its lines", async (context) => {
  const child = spawn(
    "sh",
    ["-c", "exec timeout -s KILL 4 sh -c 'echo $$; exec ./solver serial 64 100000'"],
    asUser,
  );
  context.after(() => child.kill("SIGKILL"));
  const pid = await new Promise((resolve) =>
    child.stdout.once("data", (line) => resolve(String(Number(line)))),
  );
  await sleep(1000);
  assert.equal(attempt("record", "--samples", "timer", "--pid", pid, "-o", "attached.data").status, 0);
  const { code, verdict, threads } = explore("attached.data");
  assert.deepEqual([code.rows[0].line, threads.count], [33, 16]);
  assert.match(verdict.text, /^Cannot tell: .* Record the program from its start/);
  assert.deepEqual(verdict.commands, ["numalab record -o run.data -- ./solver"]);
});

test("a recorder that is killed leaves a file whose code the binary names", () => {
  spawnSync(
    "timeout",
    [
      "-s",
      "KILL",
      "2",
      numalabPath,
      "record",
      "--samples",
      "timer",
      "-o",
      "killed.data",
      "--",
      "./solver",
      "serial",
      "64",
      "100000",
    ],
    asUser,
  );
  assert.match(explore("killed.data").verdict.cause, /filled by one thread at solver.c:20/);
});

test("a program that hardly runs is not called healthy", () => {
  record("short.data", "true");
  assert.equal(explore("short.data").verdict.outcome, "cannot_tell");
});

test("an array that realloc has moved is still found", () => {
  writeFileSync(
    inFolder("grown.c"),
    `#include <stdlib.h>
int main(void) {
  volatile long *all = 0, sum = 0, n;
  for (n = 1 << 16; n <= 1 << 25; n *= 2) {
    all = realloc((void *)all, n * 8);
    for (long i = 0; i < n; i++) all[i] = i;
  }
  for (int round = 0; round < 20; round++)
    for (long i = 0; i < n / 2; i += 8) all[i] += sum;
}`,
  );
  tool("gcc", "-O2", "-g", "grown.c", "-o", "grown");
  const { ticks, ticks_with_address } = json(
    "record",
    "--samples",
    "timer",
    "-o",
    "grown.data",
    "--",
    "./grown",
  );
  assert.ok(ticks_with_address > 0.8 * ticks, `${ticks_with_address} of ${ticks}`);
});

test("a denied perf_event_open names the cause and the fix, and starts nothing", () => {
  tool("gcc", "-O2", copied("deny-perf.c"), "-o", "deny-perf");
  const { status, stderr } = spawnSync(
    "./deny-perf",
    [numalabPath, "record", "-o", "denied.data", "--", "touch", "started"],
    asUser,
  );
  assert.equal(status, 1);
  assert.match(stderr, /seccomp filter blocks perf_event_open.*--cap-add PERFMON/s);
  assert.deepEqual(
    ["denied.data", "started"].map((name) => existsSync(inFolder(name))),
    [false, false],
  );
});

test("xz, whose threads each fill their own tables, gets no advice", (context) => {
  record("xz.data", "sh", "-c", `head -c 12000000 ${numalabPath} | xz -9 -T2 --block-size=6MiB >/dev/null`);
  const { verdict } = explore("xz.data");
  context.diagnostic(verdict.text);
  assert.equal(verdict.outcome, "leave");
});
