// Replacement on outside traces, against libCacheSim's counts and published answers.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { corpus, expected, numalabJson } from "./support.mjs";

const { files } = expected("traces");

/** Our options for each of libCacheSim's policies that we have. Its CLOCK loads a page with the bit clear. */
const POLICIES = {
  FIFO: ["fifo"],
  LRU: ["lru"],
  LFU: ["lfu"],
  Clock: ["clock", "--set", "clock.set_on_load=false"],
  S3FIFO: ["s3-fifo"],
  Belady: ["opt"],
};

const page = (name, ...options) => numalabJson("page", path.join(corpus, "traces", name), ...options);

function assertFaults(name, policy, byFrames) {
  const { variants } = page(name, "--frames", Object.keys(byFrames).join(), "--policy", ...policy);
  assert.deepEqual(
    Object.fromEntries(variants.map(({ frames, metrics }) => [frames, metrics.faults])),
    byFrames,
  );
}

function testFaults(name, byPolicy) {
  for (const [theirs, ours] of Object.entries(POLICIES)) {
    test(`${theirs} on ${name}`, () => assertFaults(name, ours, byPolicy[theirs]));
  }
  test(`LRU's curve on ${name}`, () => {
    const { curve } = page(name, "--curve");
    for (const [frames, faults] of Object.entries(byPolicy.LRU)) {
      assert.equal(curve.findLast((point) => point.frames <= Number(frames)).faults, faults);
    }
  });
}

for (const name of ["course-bzip-first150k.trace", "course-gcc-first150k.trace"]) {
  testFaults(`address-traces/${name}`, files[`address-traces/${name}`].page_faults_by_frames);
}

for (const name of ["address-traces/course-tiny1.trace", "address-traces/course-tiny2.trace"]) {
  for (const { policy, frames, faults, write_backs } of files[name].published_answers) {
    test(`the published answer for ${policy} in ${frames} frames on ${name}`, () => {
      const [{ metrics }] = page(name, "--policy", policy, "--frames", String(frames)).variants;
      assert.deepEqual([metrics.faults, metrics.write_backs], [faults, write_backs]);
    });
  }
}

// The same requests in three formats.
const cloudPhysics = files["cache-traces/cloudPhysicsIO.txt"];
for (const ending of ["txt", "csv", "oracleGeneral.bin"]) {
  const name = `cache-traces/cloudPhysicsIO.${ending}`;
  testFaults(name, cloudPhysics.misses_unit_size_by_capacity);
  test(`libCacheSim's own LRU test on ${name}`, () => {
    assertFaults(name, ["lru"], cloudPhysics.upstream_test_lru_misses_unit_size);
  });
}

for (const [name, facts] of Object.entries(files).filter(([name]) => name.startsWith("address-traces/"))) {
  test(`with room for all, each page of ${name} faults once`, () => {
    const faults = (...options) =>
      page(name, "--policy", "fifo", "--frames", "100000", ...options).variants[0].metrics.faults;
    assert.equal(faults(), facts.distinct_4k_data_pages);
    assert.equal(faults("--instructions"), facts.distinct_4k_pages_with_instructions);
  });
}
