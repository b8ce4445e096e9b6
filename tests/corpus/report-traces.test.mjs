// Traces in the forms that people post: the tables of AMD's and Arm's decoders, and the output of old and new perf.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { corpus, expected, numalab, numalabJson } from "./support.mjs";

const facts = (name) => expected("reports")[name].expected;
const report = (name) => path.join(corpus, "reports", name);

/** The samples by what served them. Sources without any are left out. */
const servedBy = (name) =>
  Object.fromEntries(
    numalabJson("explore", report(name))
      .sources.filter(({ samples }) => samples > 0)
      .map(({ label, samples }) => [label, samples]),
  );

function assertInspected(name, wanted) {
  const found = numalabJson("inspect", report(name));
  for (const [key, value] of Object.entries(wanted)) assert.equal(found[key], value, key);
  return found.warnings.join("\n");
}

/** As objects. No cell of these tables holds a comma. */
function rows(text) {
  const [names, ...lines] = text
    .trim()
    .split("\n")
    .map((line) => line.replaceAll('"', "").split(","));
  return lines.map((cells) => Object.fromEntries(names.map((name, at) => [name, cells[at]])));
}

const original = (name) => rows(readFileSync(report(name), "utf8"));
const converted = (name) => rows(numalab("convert", report(name), "-").stdout);

test("the IBS Toolkit's table gives its sources, and says that its times are ticks", () => {
  const name = "ibs-toolkit-ops.csv";
  const { served_by, note: _, ...counts } = facts(name);
  assert.match(assertInspected(name, { format: "ibs-toolkit", ...counts }), /ticks/);
  assert.equal(served_by["remote-cache"], 0);
  assert.deepEqual(servedBy(name), {
    "Own cache": served_by.cache,
    "Local memory": served_by["local-memory"],
    "Remote memory": served_by["remote-memory"],
  });
});

test("spe-parser's table gives its sources and total latencies, and says that its times are ticks", () => {
  const name = "spe-parser-ldst.csv";
  const { samples, writes, pages, loads_served_by: loads, stores_that_hit_l1, latency_column } = facts(name);
  assert.match(assertInspected(name, { format: "spe-parser", samples, writes, pages }), /ticks/);
  assert.deepEqual(servedBy(name), {
    "Own cache": loads.cache + stores_that_hit_l1,
    "Local memory": loads["local-memory"],
    "Remote memory": loads["other-socket"],
  });
  assert.deepEqual(
    converted(name).map((row) => [row.address, row.cpu, row.latency_cycles]),
    original(name).map((row) => [row.vaddr, row.cpu, row[latency_column]]),
  );
});

test("SPE that was printed without addresses is refused, with the way to print them", () => {
  const name = "spe-script-no-addr.txt";
  const { usable, samples_with_address, accesses } = facts(name);
  assertInspected(name, { usable, samples_with_address, samples: accesses });
  const { status, stderr } = numalab("explore", report(name));
  assert.equal(status, 2);
  assert.match(stderr, /perf script .*-F \+addr/);
  assert.doesNotMatch(stderr, /perf mem record/);
});

test("hits in L0 are cache hits", () => {
  const name = "perf-script-l0-hits.txt";
  const { samples, served_by } = facts(name);
  assertInspected(name, { samples });
  assert.deepEqual(servedBy(name), {
    "Own cache": served_by.cache,
    "Local memory": served_by["local-memory"],
  });
});

/** The figures of a public file, from its description in the manifest. */
function described(name, pattern) {
  const lines = readFileSync(report("public/MANIFEST.tsv"), "utf8").split("\n");
  return lines
    .find((line) => line.startsWith(name))
    .match(pattern)
    .slice(1)
    .map(Number);
}

for (const file of ["ibs-toolkit-op-1k.csv", "ibs-toolkit-op-small.csv"])
  test(`${file}, from real hardware, has no access that reached DRAM`, () => {
    const name = `public/${file}`;
    const [samples, samples_with_address, pages, misses] = described(
      file,
      /(\d+) rows, (\d+) with an address, (\d+) pages, (\d+) L1 misses/,
    );
    const addressed = original(name).filter((row) => row.IbsDcLinAddrValid === "1");
    const writes = addressed.filter((row) => row.IbsStOp === "1").length;
    assertInspected(name, {
      format: "ibs-toolkit",
      samples,
      samples_with_address,
      pages,
      writes,
      threads: 1,
    });
    const served = servedBy(name);
    assert.ok(served["Own cache"] >= samples_with_address - misses, JSON.stringify(served));
    assert.deepEqual([served["Local memory"], served["Remote memory"]], [undefined, undefined]);
    assert.equal(numalabJson("explore", report(name)).verdict.actions.length, 0);
  });

test("perf 2.6.32's recording from Ivy Bridge has two nodes, and only cache hits", () => {
  const file = "pebs-ivybridge-2node-perf2.6.32.perf.data";
  const [name, [samples, pages]] = [`public/${file}`, described(file, /(\d+) samples, (\d+) pages/)];
  assert.match(assertInspected(name, { samples, pages, writes: 0 }), /do not name their CPU/);
  assert.deepEqual(servedBy(name), { "Own cache": samples });
  assert.equal(numalabJson("machine", report(name)).nodes.length, 2);
});
