// calibrate and try on the host that runs the tests. No test here depends on how long anything takes.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { binary, numalab, numalabJson, root, scratchFolder } from "../corpus/support.mjs";
import { started, until } from "./support.mjs";

const TWO = ["--policy", "first-touch", "--policy", "local"];
/** Its last figure is twice as high under `local`. */
const SCORE = "echo speed 1; grep -q ' local' /proc/self/numa_maps && echo speed 2,000.5 || echo speed 1000";

function tried(...args) {
  const { status, stdout, stderr } = spawnSync(binary, ["try", "--json", ...args], { encoding: "utf8" });
  return { status, stderr, ...(stdout && JSON.parse(stdout)) };
}

test("calibrate writes a machine file that the other commands take, and keeps the one before", () => {
  const file = path.join(scratchFolder(), "host.toml");
  writeFileSync(file, "earlier");
  const measured = numalabJson("calibrate", "--seconds", "1", "-o", file);
  assert.equal(readFileSync(`${file}.old`, "utf8"), "earlier");
  assert.match(readFileSync(file, "utf8"), /^version = 1$/m);
  const ids = ({ nodes }) => nodes.map(({ id }) => id);
  assert.deepEqual(ids(numalabJson("machine", file)), ids(numalabJson("machine", "/sys")));
  // Slower than any cache of the first two levels, and so not a loop that the compiler has removed.
  assert.ok(measured.latency_ns.flat().every((ns) => ns === null || ns > 20));
  // The fit of the curve may move the idle latency by a tenth.
  const [{ latency_ns: modelled }] = numalabJson("curve", file).points;
  const local = measured.latency_ns.map((row, at) => row[at]).filter(Boolean);
  assert.ok(
    modelled > 0.85 * Math.min(...local) && modelled < 1.2 * Math.max(...local),
    `${modelled} ns against ${local}`,
  );
  assert.ok(
    numalabJson(
      "replay",
      path.join(root, "public/samples/kmeans.csv"),
      "--machine",
      file,
      "--policy",
      "interleave",
    ).verdict,
  );
});

test("an interrupted calibrate leaves the earlier file, and nothing else", async (context) => {
  const folder = scratchFolder();
  writeFileSync(path.join(folder, "host.toml"), "earlier");
  const child = started(context, binary, ["calibrate", "-o", "host.toml"], { cwd: folder, stdio: "pipe" });
  assert.match(String((await once(child.stderr, "data"))[0]), /^This keeps/);
  child.kill("SIGINT");
  assert.deepEqual(await once(child, "exit"), [null, "SIGINT"]);
  assert.deepEqual(
    [readdirSync(folder), readFileSync(path.join(folder, "host.toml"), "utf8")],
    [["host.toml"], "earlier"],
  );
});

test("try judges the last figure that a command prints, in either direction", () => {
  const args = [...TWO, "--runs", "3", "--metric", "speed (.*)$"];
  const [higher, lower] = ["higher", "lower"].map((better) =>
    tried(...args, "--better", better, "--", "sh", "-c", SCORE),
  );
  assert.deepEqual(
    higher.results.map(({ values }) => values),
    [
      [1000, 1000, 1000],
      [2000.5, 2000.5, 2000.5],
    ],
  );
  assert.deepEqual([higher.winner, lower.winner], ["local", "first-touch"]);
  assert.match(higher.commands[0], /^numactl --localalloc -- sh -c 'echo speed 1; /);
  for (const output of ["nothing", "speed 12,5"])
    assert.match(tried(...args, "--", "echo", output).results[0].failure, /finds no number/);
});

test("try runs each candidate once a round, in changing order, after its preparation", () => {
  const log = path.join(scratchFolder(), "log");
  const note = `grep -q ' local' /proc/self/numa_maps && printf L >>${log} || printf D >>${log}`;
  const { results } = tried(
    ...TWO,
    "--runs",
    "12",
    "--warmup",
    "2",
    "--seed",
    "1",
    "--prepare",
    note,
    "--",
    "sh",
    "-c",
    note,
  );
  const rounds = readFileSync(log, "utf8").match(/..../g);
  assert.deepEqual([rounds.length, [...new Set(rounds)].sort()], [14, ["DDDL", "DLDD"]]);
  assert.deepEqual(
    results.map(({ times_s }) => times_s.length),
    [12, 12],
  );
});

test("a failing command is reported, and bad arguments stop it before any run", () => {
  const failed = tried(...TWO, "--", "sh", "-c", "echo no input >&2; exit 3");
  assert.deepEqual([failed.status, failed.winner, failed.results[1].median_s], [1, null, null]);
  assert.match(failed.stderr, /`local` failed: it ended with exit status: 3\. It said: no input/);
  const mark = path.join(scratchFolder(), "ran");
  for (const args of [
    ["--policy", "bind:999"],
    ["--metric", "("],
    ["-o", `${mark}/x`],
    ["--trace", mark],
    ["--runs", "0"],
  ])
    assert.equal(tried(...args, "--", "touch", mark).status, 2, args.join(" "));
  assert.ok(!existsSync(mark));
  assert.equal(tried("--", mark).status, 2);
});

test("an interrupted try ends the command's children, and keeps the runs that had finished", async (context) => {
  const folder = scratchFolder();
  const script =
    "echo >>count; [ $(wc -l <count) -lt 6 ] || { sleep 600 & echo $! >pid.new; mv pid.new pid; wait; }";
  const child = started(context, binary, ["try", ...TWO, "-o", "out.json", "--", "sh", "-c", script], {
    cwd: folder,
    stdio: "ignore",
  });
  const sleeper = await until("the sixth run", () => readFileSync(path.join(folder, "pid"), "utf8").trim());
  child.kill("SIGINT");
  assert.deepEqual(await once(child, "exit"), [1, null]);
  const { results, is_interrupted, winner } = JSON.parse(readFileSync(path.join(folder, "out.json"), "utf8"));
  assert.deepEqual(
    [results.flatMap(({ times_s }) => times_s).length, is_interrupted, winner],
    [3, true, null],
  );
  await until(
    "the child to end",
    () => !existsSync(`/proc/${sleeper}`) || /\) Z /.test(readFileSync(`/proc/${sleeper}/stat`, "utf8")),
  );
});

test("with a trace, each result has the prediction that replay gives", () => {
  const [trace, machine] = [path.join(root, "public/samples/kmeans.csv"), ["--machine", "opteron"]];
  const policies = ["--policy", "first-touch", "--policy", "interleave"];
  const { results } = tried(...policies, "--runs", "1", "--trace", trace, ...machine, "--", "true");
  const { predictions } = numalabJson("replay", trace, ...machine, ...policies).verdict;
  const { gain, latency_ns } = predictions.find(({ policy }) => policy === "interleave");
  assert.ok(gain.pct > 5 && Math.abs(results[1].prediction.change_pct + gain.pct) < 1e-6);
  assert.equal(results[1].prediction.latency_ns, latency_ns);
  assert.match(numalab("try", "--runs", "1", "--trace", trace, "--", "true").stdout, /Predicted/);
});
