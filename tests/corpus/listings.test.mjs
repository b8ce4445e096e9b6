// Outside address traces, cache traces and graphs, against counts made line by line.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { corpus, expected, numalabJson } from "./support.mjs";

const { files } = expected("traces");

/** By a part of the file's name, which the reader never sees. */
const FORMATS = {
  course: "addresses",
  dinero: "dinero",
  lackey: "lackey",
  "pin-decimal": "decimal-addresses",
  pinatrace: "pinatrace",
  "IO.csv": "pages",
  "IO.txt": "pages",
  oracleGeneral: "oracle-general",
  "wiki-Vote": "edge-list",
};

function inspectEach(folder, check) {
  for (const name of readdirSync(path.join(corpus, "traces", folder))) {
    test(`inspect ${name}`, () => {
      const file = path.join(corpus, "traces", folder, name);
      const found = numalabJson("inspect", file);
      assert.equal(found.format, Object.entries(FORMATS).find(([part]) => name.includes(part))[1]);
      assert.doesNotMatch(found.warnings.join("\n"), /cut off|own output/);
      check(found, files[`${folder}/${name}`], file);
    });
  }
}

inspectEach("address-traces", (found, facts, file) => {
  const lines = (...kinds) => kinds.reduce((sum, kind) => sum + (facts.lines_by_kind[kind] ?? 0), 0);
  assert.deepEqual(
    [found.usable, found.samples, found.samples_with_address, found.pages, found.threads],
    [true, facts.data_accesses, facts.data_accesses, facts.distinct_4k_data_pages, facts.distinct_tids ?? 1],
  );
  assert.deepEqual([found.writes, found.instruction_fetches], [lines("W", "S", "M", "1"), lines("I", "2")]);
  // Placement replays it too, but has no ground for advice.
  assert.equal(numalabJson("replay", file, "--policy", "interleave").verdict.policy, null);
});

inspectEach("cache-traces", (found, facts) => {
  const { distinct_objects } = files["cache-traces/cloudPhysicsIO.txt"];
  assert.deepEqual([found.usable, found.samples, found.pages], [true, facts.requests, distinct_objects]);
});

inspectEach("graphs", (found, facts) => {
  assert.deepEqual([found.vertices, found.edges, found.warnings], [facts.nodes, facts.distinct_edges, []]);
});
