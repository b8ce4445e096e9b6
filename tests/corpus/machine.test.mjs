// `numactl -H` as people have pasted it into mail, bug reports and web pages.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { corpus, expected, numalabJson } from "./support.mjs";

const { files } = expected("topologies");

function expand(list) {
  const ranges = list ? list.split(",").map((range) => range.split("-").map(Number)) : [];
  return ranges.flatMap(([first, last = first]) =>
    Array.from({ length: last - first + 1 }, (_, n) => first + n),
  );
}

for (const name of readdirSync(path.join(corpus, "topologies/numactl"))) {
  test(`machine ${name}`, () => {
    const facts = files[`numactl/${name}`];
    const { nodes, distances } = numalabJson("machine", path.join(corpus, "topologies/numactl", name));
    // Even where the lists are elided, an empty one is known to be empty.
    const elided = (id) => (facts.memory_only_nodes?.includes(id) ? [] : null);
    assert.deepEqual(
      nodes.map(({ id, cpus, memory_bytes }) => ({ id, cpus, memory_bytes })),
      facts.node_ids.map((id, at) => ({
        id,
        cpus: facts.cpu_lists ? expand(facts.cpu_lists[at]) : elided(id),
        memory_bytes: facts.memory_bytes?.[at] ?? null,
      })),
    );
    assert.deepEqual(distances, facts.distances);
  });
}
