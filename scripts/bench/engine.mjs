// How much faster than it plays each built-in variant is computed, in WebAssembly and natively.

import { nativeEngine, wasmEngine } from "../lib/engines.mjs";

export const REPEATS = 3;
const MOST_PAGES = 65_536;
const TARGET_RATIO = 50;

async function timed(engine, request) {
  const start = performance.now();
  const { reply } = await engine.request(request);
  return { reply, ms: performance.now() - start };
}

/** In new sessions, since a session keeps the runs that it has computed. */
export async function measure(text, variant) {
  const [wasm, native] = [await wasmEngine(), nativeEngine()];
  try {
    const load = { kind: "load", text };
    await native.request(load);
    const { run } = (await wasm.request(load)).reply.outcome.scenario.variants[variant];
    const compute = { kind: "compute", run };
    const { reply, ms: wasmMs } = await timed(wasm, compute);
    // Asking again costs only the pipe and the printing, which are no part of the engine.
    const nativeMs = (await timed(native, compute)).ms - (await timed(native, compute)).ms;
    return { playS: reply.result.duration_s, wasmMs, nativeMs };
  } finally {
    wasm.close();
    native.close();
  }
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function printRow(name, ...cells) {
  console.log(name.padEnd(48) + cells.map((cell) => cell.padStart(12)).join(""));
}

/** The scenario with these keys set. */
export async function edited(text, values) {
  const engine = await wasmEngine();
  const edits = Object.entries(values).map(([key, value]) => ({ kind: "set", key, value }));
  return (await engine.request({ kind: "edit", text, edits }).finally(engine.close)).reply.text;
}

async function benchAt(scale) {
  const [lister, rows, repeats] = [await wasmEngine(), [], scale > 1 ? 1 : REPEATS];
  console.log(`With ${scale}× the model pages`);
  printRow(
    `Variant (median of ${repeats})`,
    "plays, s",
    "WASM, ms",
    "native, ms",
    "play/WASM",
    "WASM/native",
  );
  for (const { id, text: usual } of (await lister.request({ kind: "catalog" })).reply.catalog.labs[0]
    .scenarios) {
    const { variants, document } = (await lister.request({ kind: "load", text: usual })).reply.outcome
      .scenario;
    // Typed requests are stepped through, not played.
    if (document.workload.requests) continue;
    const pages = Math.min(scale * document.workload.pages_per_region, MOST_PAGES);
    const text = await edited(usual, { "workload.pages_per_region": pages });
    for (const [index, variant] of variants.entries()) {
      const samples = [];
      while (samples.length < repeats) samples.push(await measure(text, index));
      const [playS, wasmMs, nativeMs] = ["playS", "wasmMs", "nativeMs"].map((key) =>
        median(samples.map((sample) => sample[key])),
      );
      if (playS === 0) {
        printRow(`${id} ${variant.name}`, "ends at 0 s, so it is not counted");
        continue;
      }
      const row = { name: `${id} ${variant.name}`, ratio: (playS * 1000) / wasmMs, cost: wasmMs / nativeMs };
      rows.push(row);
      const times = [playS.toFixed(1), wasmMs.toFixed(0), nativeMs.toFixed(0)];
      printRow(row.name, ...times, row.ratio.toFixed(0), row.cost.toFixed(2));
    }
  }
  lister.close();
  const [slowest] = rows.toSorted((a, b) => a.ratio - b.ratio);
  const fast = rows.filter(({ ratio }) => ratio >= TARGET_RATIO);
  console.log(
    `\n${fast.length} of ${rows.length} variants compute at least ${TARGET_RATIO}× faster than they play.`,
  );
  console.log(`Lowest: ${slowest.ratio.toFixed(0)}× (${slowest.name}).`);
  console.log(`Median: ${median(rows.map(({ ratio }) => ratio)).toFixed(0)}×.`);
  console.log(`WASM takes ${median(rows.map(({ cost }) => cost)).toFixed(2)} of the native time (median).\n`);
}

export async function bench() {
  for (const scale of [1, 10]) await benchAt(scale);
}
