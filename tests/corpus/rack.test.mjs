// Public traces and a public graph through the whole rack.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { corpus, expected, numalabJson } from "./support.mjs";

const { files } = expected("traces");

test("PageRank on wiki-Vote gives the published ranks, with a failed server too", () => {
  const name = "graphs/wiki-Vote.txt";
  const { variants } = numalabJson("run", "raid", "--input", path.join(corpus, "traces", name));
  const finished = variants.filter(({ failure }) => !failure);
  assert.equal(finished.length, 6);
  assert.ok(finished.some(({ metrics }) => metrics.repairs > 0));
  for (const { answer } of finished) {
    files[name].pagerank_top10.forEach(([vertex, rank], place) => {
      assert.equal(answer.top[place][0], String(vertex));
      assert.ok(Math.abs(answer.top[place][1] - rank) < 1e-8, `the rank of ${vertex}`);
    });
  }
});
