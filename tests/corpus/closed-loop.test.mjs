// Simulated runs are written as perf.data and read back; the advice is set against the true runs of each policy.
// `NUMALAB_LOOP=all` runs every case.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { numalabJson, root, scratchFolder } from "./support.mjs";

const MACHINES = { intel: "two-socket", amd: "eight-node" };
/** In GB/s. The built-in machines are roomy, so each also runs with controllers that its threads can swamp. */
const NARROW = { intel: 45, amd: 35 };
const WORKLOADS = [
  "streamcluster",
  "pca",
  "facerec-long",
  "nas-is",
  "nas-mg",
  "swaptions",
  "handoff",
  "page-bouncing",
];
const STARTS = { "first-touch": {}, interleave: {}, "first-touch, narrow": { narrow: true } };
const QUICK = [
  "intel streamcluster first-touch, narrow",
  "intel facerec-long first-touch",
  "intel swaptions interleave",
  "amd pca first-touch, narrow",
  "amd nas-is first-touch, narrow",
  "amd handoff first-touch",
  "amd handoff first-touch, narrow",
];
const MUST_ADVISE_PCT = 20;

const scratch = scratchFolder();
const file = path.join(scratch, "perf.data");

/** Runs a built-in scenario's workload alone, on another machine. */
function run({ shape, workload, narrow }, policies, ...options) {
  const text = readFileSync(path.join(root, "scenarios/placement", `${workload}.toml`), "utf8");
  const variants = policies.map((policy) => `[[variants]]\nname = "${policy}"\n`);
  const own = text.slice(text.indexOf("[workload]"), text.indexOf("[[variants]]"));
  const scenario = path.join(scratch, `${workload}.toml`);
  writeFileSync(
    scenario,
    `version = 1\nlab = "placement"\nmachine = "${MACHINES[shape]}"\n${own}${variants.join("")}`,
  );
  const settings = narrow ? ["--set", `machine.memory.bandwidth_gbps=${NARROW[shape]}`] : [];
  return numalabJson("run", scenario, ...settings, ...options).variants;
}

const record = (setting, policy) => run(setting, [policy], "--perf-data", file, "--shape", setting.shape);

function closeLoop(context, setting, today) {
  record(setting, today);
  const { verdict } = numalabJson("explore", file);
  const stock = verdict.predictions.filter(({ standing }) => standing === "stock");
  const policies = [...new Set([today, ...stock.map(({ policy }) => policy)])];
  const truths = run(setting, policies);
  const metric = (policy, key) => truths[policies.indexOf(policy)].metrics[key] ?? Infinity;
  const speedup = (policy) => 100 * (metric(today, "runtime_s") / metric(policy, "runtime_s") - 1);
  const best = Math.max(...policies.map(speedup));
  const advised = stock.find(({ policy }) => policy === verdict.policy);
  if (!advised) {
    context.diagnostic(`${verdict.outcome}; the best is ${best.toFixed(0)}% faster`);
    assert.ok(best <= MUST_ADVISE_PCT, verdict.text);
    return;
  }
  const { policy, gain } = advised;
  const saved = 100 * (1 - metric(policy, "stall_s") / metric(today, "stall_s"));
  context.diagnostic(
    `${policy}: stall cut by ${saved.toFixed(0)}% (predicted ${gain.pct.toFixed(0)}%), ${speedup(policy).toFixed(1)}% faster; the best is ${best.toFixed(0)}% faster`,
  );
  assert.ok(speedup(policy) > 0, "the advised change loses");
}

for (const shape of Object.keys(MACHINES)) {
  for (const workload of WORKLOADS) {
    for (const [start, more] of Object.entries(STARTS)) {
      const name = `${shape} ${workload} ${start}`;
      if (process.env.NUMALAB_LOOP === "all" || QUICK.includes(name))
        test(name, (context) => closeLoop(context, { shape, workload, ...more }, start.split(",")[0]));
    }
  }

  test(`perf script reads a file shaped as ${shape}'s, and finds what we find`, () => {
    record({ shape, workload: "swaptions" }, "interleave");
    const fields = "comm,pid,tid,cpu,time,period,event,addr,data_src,weight,phys_addr";
    const perf = spawnSync("perf", ["script", "-i", file, "-F", fields], {
      encoding: "utf8",
      maxBuffer: 1 << 30,
    });
    assert.equal(perf.status, 0, perf.stderr);
    const printed = path.join(scratch, "script.txt");
    writeFileSync(printed, perf.stdout);
    const [ours, theirs] = [file, printed].map((each) => numalabJson("inspect", each));
    assert.equal(perf.stdout.trim().split("\n").length, ours.samples);
    for (const key of ["samples", "threads", "writes"]) assert.equal(theirs[key], ours[key], key);
    assert.match(perf.stdout, /Remote .*RAM/);
  });
}
