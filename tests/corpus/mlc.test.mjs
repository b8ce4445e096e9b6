// The model's curve, calibrated from each output of Intel MLC, against the loaded latencies in it.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { corpus, numalab, numalabJson } from "./support.mjs";

const folder = path.join(corpus, "measured/mlc");

function latencyAt(points, mbps) {
  const after = Math.max(
    1,
    points.findIndex((point) => point.bandwidth_mbps >= mbps),
  );
  const [low, high] = points.slice(after - 1);
  const share = (mbps - low.bandwidth_mbps) / (high.bandwidth_mbps - low.bandwidth_mbps);
  return low.latency_ns + share * (high.latency_ns - low.latency_ns);
}

for (const name of readdirSync(folder)) {
  test(`curve ${name}`, (context) => {
    const file = path.join(folder, name);
    const text = readFileSync(file, "utf8");
    if (!text.includes("Numa node")) {
      const { status, stderr } = numalab("curve", file);
      assert.equal(status, 2);
      assert.match(stderr, /Intel MLC.*latency matrix/);
      return;
    }
    const { points } = numalabJson("curve", file);
    assert.ok(points.every((point, at) => at === 0 || point.bandwidth_mbps >= points[at - 1].bandwidth_mbps));
    const rows = [...text.matchAll(/^ *\d{5}\s+([\d.]+)\s+([\d.]+)/gm)].map((row) =>
      row.slice(1).map(Number),
    );
    if (rows.length === 0) return;
    const peak = Math.max(...rows.map(([, mbps]) => mbps));
    const errors = rows
      .filter(([, mbps]) => mbps <= 0.9 * peak)
      .map(([ns, mbps]) => Math.abs(latencyAt(points, mbps) / ns - 1));
    const percent = (100 * errors.reduce((sum, error) => sum + error)) / errors.length;
    context.diagnostic(`${percent.toFixed(1)}% off on average`);
    assert.ok(percent <= 6);
    assert.ok(
      Math.abs(points.at(-1).bandwidth_mbps / peak - 1) < 0.05,
      "the model's peak is not the measured one",
    );
  });
}
