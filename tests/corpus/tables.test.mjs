// The inputs of `advice` that concern tables: what `convert` keeps, and files that were read wrongly.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { corpus, numalab, numalabJson, scratchFolder } from "./support.mjs";

const advice = (name) => path.join(corpus, "advice", name);
const scratch = scratchFolder();
const recordings = readdirSync(advice("")).filter((name) => name.endsWith(".numalab"));
assert.ok(recordings.length > 0);

for (const name of recordings) {
  test(`${name} gives the same verdict as CSV and as Parquet`, () => {
    const { verdict } = numalabJson("explore", advice(name));
    assert.ok(verdict.text);
    for (const form of ["csv", "parquet"]) {
      const table = path.join(scratch, `${name}.${form}`);
      numalabJson("convert", advice(name), table);
      assert.deepEqual(numalabJson("explore", table).verdict, verdict, form);
    }
  });
}

for (const [name, cause] of [
  ["stray-quote.csv", /line 12: a quote/],
  ["excel-times.csv", /line 2: .*spreadsheet/],
]) {
  test(`${name} is refused with its line and cause`, () => {
    const { status, stdout, stderr } = numalab("explore", advice(name));
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, cause);
  });
}

test("midnight.csv lasts ten seconds", () => {
  assert.equal(Math.round(numalabJson("explore", advice("midnight.csv")).overview.duration_s), 10);
});

test("pcm-excel.csv carries 40 GB/s", () => {
  assert.match(numalab("inspect", advice("pcm-excel.csv")).stdout, /Memory carries 40\.0 GB\/s/);
});
