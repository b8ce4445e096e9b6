// Replayed fault traces against where a real kernel put each page.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { agreement, assertAgrees, corpus, expected, numalabJson } from "./support.mjs";

const facts = expected("guest");
const folder = (name) => path.join(corpus, "guest", name);

const cases = {
  "first-touch-master": "--policy first-touch",
  "first-touch-private": "--policy first-touch",
  "first-touch-shared": "--policy first-touch",
  compressed: "--policy first-touch",
  pipe: "--policy first-touch",
  interleave: "--policy interleave",
  membind: "--policy bind:1",
  thp: "--policy first-touch --page-size 2M",
  "thp-interleave": "--policy interleave --page-size 2M",
  "minor-faults": "--policy recorded",
  "autonuma-minor-faults": "--policy recorded",
};

for (const [name, options] of Object.entries(cases)) {
  test(`${name} with ${options}`, (context) => {
    assertAgrees(context, folder(name), facts[name].pid, options.split(" "));
  });
}

test("the wrong policy agrees no more than chance", () => {
  assert.equal(agreement(folder("interleave"), facts.interleave.pid, ["--policy", "first-touch"]), 25);
});

for (const name of ["first-touch-master", "first-touch-private", "interleave", "minor-faults"]) {
  test(`first touches alone give no locality, timing or advice: ${name}`, () => {
    const trace = path.join(folder(name), "perf.data");
    const { variants, verdict } = numalabJson(
      "replay",
      trace,
      "--policy",
      "first-touch",
      "--policy",
      "interleave",
    );
    const figures = variants.map(({ metrics }) => [metrics.local_pct, metrics.latency_ns, metrics.runtime_s]);
    assert.deepEqual(figures, Array(2).fill([null, null, null]));
    assert.equal(verdict.policy, null);
  });
}

test("repeat faults give a locality", () => {
  const trace = path.join(folder("autonuma-handoff"), "perf.data");
  const [{ metrics }] = numalabJson("replay", trace, "--policy", "first-touch").variants;
  // The main thread wrote every page, and one worker in four shares its node.
  assert.ok(Math.abs(metrics.local_pct - 25) < 2, `${metrics.local_pct}`);
});
