// `plan` against published timings of llama.cpp and KTransformers, and on every host of the corpus.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { corpus, numalab, numalabJson, scratchFolder } from "./support.mjs";

const cases = JSON.parse(readFileSync(path.join(corpus, "measured/hardware/cases.json"), "utf8"));
const folder = scratchFolder();
const GIB = 2 ** 30;

/** What the sources say of each host and model. `peak` is channels × transfers × 8 bytes, for both sockets. */
const SETUPS = {
  "silver4216-llama-8b": { cores: 16, distance: 21, peak: 230.4e9, model: () => ({ bytes: 8_533_004_544 }) },
  "genoa-9654-llama": {
    cores: 96,
    distance: 32,
    peak: 921.6e9,
    model: (series) => ({ bytes: Math.round((series.startsWith("70b") ? 69.82 : 4.58) * GIB) }),
  },
  "6454s-ktransformers": {
    cores: 32,
    distance: 21,
    peak: 614.4e9,
    model: (series) => ({ bytes: 382e9, gpu: 14e9, active: Number.parseInt(series, 10) / 256 }),
  },
};

/** As `numactl -H` prints two sockets with two CPUs on each core. */
function listing({ cores, distance }) {
  const cpus = (node) =>
    [0, 2].flatMap((half) => Array.from({ length: cores }, (_, core) => (half + node) * cores + core));
  const node = (id) =>
    `node ${id} cpus: ${cpus(id).join(" ")}\nnode ${id} size: 515000 MB\nnode ${id} free: 510000 MB\n`;
  const file = path.join(folder, `${cores}.txt`);
  const distances = `node distances:\nnode   0   1\n  0:  10  ${distance}\n  1:  ${distance}  10\n`;
  writeFileSync(file, `available: 2 nodes (0-1)\n${node(0)}${node(1)}${distances}`);
  return file;
}

const optionOf = ({ policy, detail }) =>
  ({ bind: "one-socket", replicate: "replicate" })[policy] ??
  (/distribute/.test(detail) ? "split" : "untuned");

const points = Object.entries(SETUPS).flatMap(([id, setup]) => {
  const { machine, results } = cases.find((each) => each.id === id);
  return results.map(({ series, placement, value }) => {
    const { bytes, gpu = 0, active = 1 } = setup.model(series);
    const { options } = numalabJson(
      ...["plan", "llm", "--machine", listing(setup), "--cpu", machine.cpu, "--size", String(bytes)],
      ...(gpu ? ["--gpu", String(gpu), "--active", String(active)] : []),
    );
    const rank = options.findIndex((option) => option.id === optionOf(placement));
    const bound = setup.peak / ((bytes - gpu) * active);
    return { group: `${id} ${series}`, measured: value, options, rank, option: options[rank], bound };
  });
});

test("options come in the order in which they were measured, where they differ by over 10%", (context) => {
  const pairs = points.flatMap((faster) =>
    points
      .filter((slower) => slower.group === faster.group && faster.measured > 1.1 * slower.measured)
      .map((slower) => [faster, slower]),
  );
  const wrong = pairs.filter(([a, b]) => a.rank > b.rank || a.option.speed <= b.option.speed);
  context.diagnostic(`${pairs.length - wrong.length} of ${pairs.length} pairs in order`);
  assert.equal(pairs.length, 9);
  assert.deepEqual(
    wrong.map(([a, b]) => `${a.group}: ${a.option.id}, ${b.option.id}`),
    [],
  );
});

test("no option, at the top of its range, reads a token's bytes faster than the channels could", () => {
  for (const { group, options, bound } of points)
    for (const { id, high } of options) assert.ok(high <= bound, `${group} ${id}: ${high} over ${bound}`);
});

test("how many measured speeds lie in the range", (context) => {
  const isInside = ({ measured, option }) => option.low <= measured && measured <= option.high;
  for (const point of points) {
    const { id, speed, low, high } = point.option;
    const mark = isInside(point) ? "" : " MISSED";
    context.diagnostic(`${point.group} ${id}: ${point.measured} against ${speed} (${low} to ${high})${mark}`);
  }
  // docs/explanation/planning.md shows these. A model that does better, or worse, must change it.
  assert.deepEqual([points.filter(isInside).length, points.length], [13, 15]);
});

test("every host of the corpus gets a sound plan for every workload", (context) => {
  const hosts = ["topologies", "measured/mlc"].flatMap((part) =>
    readdirSync(path.join(corpus, part), { recursive: true })
      .map((name) => path.join(corpus, part, name))
      .filter((file) => /\.(txt|xml)$/.test(file) && statSync(file).isFile())
      .filter((file) => numalab("curve", file).status === 0),
  );
  assert.ok(hosts.length >= 20, `only ${hosts.length} hosts`);
  context.diagnostic(`${hosts.length} hosts`);
  for (const file of hosts)
    for (const workload of ["llm", "database", "instances", "openmp"]) {
      const { options } = numalabJson("plan", workload, "--machine", file, "--size", "6GB");
      const place = `${workload} on ${file}`;
      const speeds = options.filter(({ fits }) => fits !== false).map(({ speed }) => speed);
      assert.deepEqual(
        speeds,
        speeds.toSorted((a, b) => b - a),
        place,
      );
      for (const { fit, speed, low, high, commands } of options) {
        if (fit === "too_large") assert.deepEqual([speed, commands], [null, []], place);
        else assert.ok(low > 0 && low <= speed && speed <= high && commands.length > 0, place);
        assert.doesNotMatch(commands.join("\n"), /drop_caches|--membind|sysctl/, place);
      }
    }
});
