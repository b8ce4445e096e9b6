// Which of two placements is faster: the model's word against timings from real hosts. Nothing is fitted to them.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { corpus, numalabJson, scratchFolder } from "./support.mjs";

const folder = path.join(corpus, "measured/placement");
const file = path.join(scratchFolder(), "search.toml");
/** Sockets, and cores in each. */
const HOSTS = { gold5320: [2, 26], gold6130: [4, 16], silver4216: [2, 16] };
const TAGS = {
  "first-touch": "default",
  "bind:0": "imbalanced-memory",
  interleave: "interleaved-memory",
  autonuma: "numa-balancing",
};
/** Times that differ by less have no direction. */
const TIE = 0.03;

/** By policy, the run time of threads that read a mapped file at random, after the page cache was dropped. Speeds are the defaults. */
function modelled([sockets, cores], policies, workload = "") {
  const nodes = Array.from(
    { length: sockets },
    (_, id) => `{ id = ${id}, cpus = "${id * cores}-${(id + 1) * cores - 1}", memory_gib = 96 }`,
  );
  writeFileSync(
    file,
    `version = 1
lab = "placement"
variants = [${policies.map((name) => `{ name = "${name}" }`)}]
machine = { nodes = [${nodes}] }
[workload]
${workload}
mpki = 15
regions = [{ name = "index", size_mib = 2000, backing = "read-only-file" }]
phases = [{ name = "search", instructions_billion = 30, uses = [{ region = "index", order = "random" }] }]
`,
  );
  return Object.fromEntries(
    numalabJson("run", file).variants.map(({ name, metrics }) => [name, metrics.runtime_s]),
  );
}

const direction = (a, b) => (Math.abs(a / b - 1) < TIE ? "tie" : a < b ? "faster" : "slower");

function searches() {
  const models = Object.fromEntries(
    Object.entries(HOSTS).map(([host, shape]) => [host, modelled(shape, Object.keys(TAGS))]),
  );
  return readdirSync(folder)
    .filter((name) => name.startsWith("ann-"))
    .flatMap((name) => {
      const rows = readFileSync(path.join(folder, name), "utf8")
        .trim()
        .split("\n")
        .slice(1)
        .map((line) => line.split(","));
      return [...new Set(rows.map(([program]) => program))].map((program) => ({
        model: models[name.split("-")[1]],
        real: (policy) => Number(rows.find((row) => row[0] === program && row[2] === TAGS[policy])[4]),
      }));
    });
}

test("nearest-neighbour searches on three hosts", (context) => {
  const cases = searches();
  const compare = (policy, other) => {
    const outcomes = cases.map(
      ({ model, real }) =>
        `model ${direction(model[policy], model[other])}, real ${direction(real(policy), real(other))}`,
    );
    const counts = [...new Set(outcomes)]
      .sort()
      .map((outcome) => `${outcomes.filter((each) => each === outcome).length} ${outcome}`);
    context.diagnostic(`${policy} against ${other}: ${counts.join("; ")}`);
    return outcomes;
  };
  assert.equal(cases.length, 27);
  assert.deepEqual([...new Set(compare("interleave", "bind:0"))], ["model faster, real faster"]);
  // docs/explanation/advice.md shows this table. A model that does better, or worse, must change it.
  const tally = (outcomes, model) =>
    ["faster", "tie", "slower"].map(
      (real) => outcomes.filter((own) => own === `model ${model}, real ${real}`).length,
    );
  assert.deepEqual(tally(compare("bind:0", "first-touch"), "slower"), [1, 2, 24]);
  assert.deepEqual(tally(compare("interleave", "first-touch"), "tie"), [20, 7, 0]);
  assert.deepEqual(tally(compare("autonuma", "first-touch"), "tie"), [8, 4, 15]);
});

test("one socket's threads are fastest on local memory and slowest on remote", () => {
  const [local, mixed, remote] = ["local", "mixed", "remote"].map((name) =>
    JSON.parse(readFileSync(path.join(folder, `upi-thread-sweep-${name}.json`), "utf8")),
  );
  const order = (speeds) => [0, 1, 2].sort((a, b) => speeds[b] - speeds[a]);
  for (const [at, { threads }] of local.entries()) {
    const times = modelled([2, 32], ["bind:0", "interleave", "bind:1"], `threads = ${threads}\nnodes = "0"`);
    const real = [local, mixed, remote].map((sweep) => sweep[at].app_bandwidth_GBps);
    assert.deepEqual(order(Object.values(times).map((time) => 1 / time)), order(real), `${threads} threads`);
  }
});
