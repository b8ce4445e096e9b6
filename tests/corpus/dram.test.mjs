// The memory controller against DRAMsim3 and Ramulator, on the traces that both were run on.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { corpus, expected, numalabJson, root } from "./support.mjs";

const scenario = path.join(root, "scenarios/controller/ddr4-2400.toml");
const metricsOn = (file) =>
  numalabJson("run", scenario, "--input", file).variants.find(({ name }) => name === "fr-fcfs").metrics;

for (const [name, trace] of Object.entries(expected("dram").traces)) {
  test(`${name} takes as many cycles as in the two simulators`, (context) => {
    const { cycles, row_hit_pct, activates, requests } = metricsOn(path.join(corpus, "dram", trace.file));
    const theirs = (key) => [trace.dramsim3[key], trace.ramulator[key]];
    const assertAmong = (ours, key, margin) =>
      assert.ok(
        ours >= Math.min(...theirs(key).map((one) => one - margin(one))) &&
          ours <= Math.max(...theirs(key).map((one) => one + margin(one))),
        `${key}: ${ours} against ${theirs(key)}`,
      );
    context.diagnostic(`${cycles} cycles against ${theirs("cycles").join(" and ")}`);
    assertAmong(cycles, "cycles", (one) => 0.03 * one);
    assertAmong(row_hit_pct / 100, "row_hit_rate", () => 0.005);
    assertAmong(activates, "activates", (one) => Math.max(25, 0.01 * one));
    assert.ok(cycles >= Math.max(...Object.values(trace.lower_bounds_cycles)));
    assert.equal(requests, trace.requests);
  });
}

test("every request of every address trace is served", () => {
  const folder = path.join(corpus, "traces", "address-traces");
  for (const file of readdirSync(folder).map((name) => path.join(folder, name)))
    assert.equal(metricsOn(file).requests, numalabJson("inspect", file).samples_with_address, file);
});
