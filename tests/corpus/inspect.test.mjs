// Recordings from many machines and versions of perf, against perf's own counts.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { corpus, expected, numalab, numalabJson } from "./support.mjs";

const { files } = expected("traces");

for (const name of readdirSync(path.join(corpus, "traces/perf-data"))) {
  test(`inspect ${name}`, () => {
    const facts = files[`perf-data/${name}`];
    const found = numalabJson("inspect", path.join(corpus, "traces/perf-data", name));
    assert.equal(found.format, "perf.data");
    // Where perf is too old for the file, a separate walk over its records gave the counts.
    assert.equal(found.samples, facts.perf_samples ?? facts.record_walk.samples);
    assert.equal(found.samples_with_address, facts.record_walk.samples_with_nonzero_addr);
    assert.equal(found.usable, facts.usable_as_memory_trace);
    const warnings = found.warnings.join("\n");
    assert.doesNotMatch(warnings, /damaged|cut off/);
    if (!found.usable) assert.match(warnings, /perf mem record/);
  });
}

for (const [name, facts] of Object.entries(expected("guest"))) {
  test(`inspect guest/${name}`, () => {
    const found = numalabJson("inspect", path.join(corpus, "guest", name, "perf.data"));
    assert.deepEqual([found.samples, found.usable, found.warnings], [facts.samples, true, []]);
  });
}

for (const name of readdirSync(path.join(corpus, "traces/perf-text"))) {
  test(`${name} is refused with the record command`, () => {
    const { status, stderr } = numalab("replay", path.join(corpus, "traces/perf-text", name));
    assert.equal(status, 2);
    assert.match(stderr, /perf mem record/);
  });
}
