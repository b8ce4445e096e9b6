// Counters from real hosts: every file is read, and two tools that watched one run agree.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { corpus, numalab, numalabJson } from "./support.mjs";

const FORMATS = {
  numa_maps: "numa-maps",
  numastat: "numastat",
  pcm: "pcm",
  perf: "perf-stat",
  vmstat: "vmstat",
};

const inspect = (name) => numalabJson("inspect", path.join(corpus, "counters", name));
const row = (name, label) =>
  inspect(name)
    .tables.flatMap(({ rows }) => rows)
    .find((each) => each.label === label).values;

for (const [folder, format] of Object.entries(FORMATS)) {
  for (const name of readdirSync(path.join(corpus, "counters", folder))) {
    test(`inspect counters/${folder}/${name}`, () => {
      const found = inspect(`${folder}/${name}`);
      // One log holds the output of `lscpu` too.
      const formats = found.sections?.map((section) => section.format).filter((own) => own !== "lscpu");
      assert.deepEqual([formats ?? [found.format], found.usable], [[format], false]);
      assert.ok(found.tables[0].rows.some(({ values }) => values.some((value) => value > 0)));
    });
  }
}

for (const host of ["gold5320", "gold6130-4s", "silver4216"]) {
  test(`pcm and pcm-memory agree on ${host}`, () => {
    for (const label of ["Memory read", "Memory written"]) {
      const [ours, theirs] = ["pcm", "pcm-memory"].map((tool) => row(`pcm/${tool}-${host}-llama.csv`, label));
      for (const [socket, gbps] of ours.entries())
        assert.ok(
          Math.abs(gbps / theirs[socket] - 1) < 0.03,
          `${label} on socket ${socket}: ${gbps}, ${theirs[socket]}`,
        );
    }
  });
}

test("a page of 1 GiB counts as one, and a folded table is joined", () => {
  assert.deepEqual(row("numa_maps/qemu-1g-hugepages.txt", "Total"), [2 ** 30, 2 ** 30]);
  assert.equal(row("numastat/p-mysql-4n-folded.txt", "Private").length, 4);
});

test("a list that only speaks of nodes and CPUs is no machine", () => {
  assert.equal(numalab("machine", path.join(corpus, "counters/MANIFEST.tsv")).status, 2);
});
