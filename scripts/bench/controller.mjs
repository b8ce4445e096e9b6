// The requests that the memory controller serves in a second of CPU time, natively and in WebAssembly.

import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { nativeEngine, wasmEngine } from "../lib/engines.mjs";
import { root } from "../lib/run.mjs";
import { median, REPEATS } from "./engine.mjs";

const REQUESTS = 400_000;
const ROW_OF_EVERY_BANK = 2 ** 17;

let state = 1;
function randomLine() {
  state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
  return 64 * (state >>> 5);
}

/** The kinds of trace on which the model is compared with DRAMsim3. Each gives an address, and whether it is written. */
const TRACES = {
  "Sequential reads": (at) => [64 * at, false],
  "Random reads": () => [randomLine(), false],
  "Conflicts in one bank": (at) => [ROW_OF_EVERY_BANK * (at % 65_536), false],
  "Sequential copy": (at) => [64 * (at >> 1) + (at % 2) * 0x4000_a000, at % 2 === 1],
};

/** Of a process's main thread, in seconds. Only Linux tells it, so elsewhere this is the time of day. */
function cpuTime(pid) {
  const file = `/proc/${pid}/schedstat`;
  return existsSync(file) ? Number.parseInt(readFileSync(file, "utf8"), 10) / 1e9 : performance.now() / 1e3;
}

/** Reading the file is not timed. */
async function secondsOf(engine, scenario) {
  try {
    const { text } = (await engine.request({ kind: "open", file: 0, name: "trace", text: scenario })).reply
      .opened;
    const [{ run }] = (await engine.request({ kind: "load", text })).reply.outcome.scenario.variants;
    const start = cpuTime(engine.pid ?? process.pid);
    const { metrics } = (await engine.request({ kind: "compute", run })).reply.result;
    if (metrics.requests !== REQUESTS) throw new Error(`${metrics.requests} requests were served`);
    return cpuTime(engine.pid ?? process.pid) - start;
  } finally {
    engine.close();
  }
}

export async function bench() {
  const scenario = readFileSync(path.join(root, "scenarios/controller/ddr4-2400.toml"), "utf8");
  const folder = mkdtempSync(path.join(tmpdir(), "numalab-"));
  const files = [path.join(folder, "trace")];
  console.log("The aims are a million requests a second natively, and at most 2.5× the time in WASM.");
  for (const [name, request] of Object.entries(TRACES)) {
    const lines = Array.from({ length: REQUESTS }, (_, at) => request(at)).map(
      ([address, isWrite]) => `0x${address.toString(16)} ${isWrite ? "W" : "R"}\n`,
    );
    writeFileSync(files[0], lines.join(""));
    const [native, wasm] = [[], []];
    while (native.length < REPEATS) {
      native.push(await secondsOf(nativeEngine({ files }), scenario));
      wasm.push(await secondsOf(await wasmEngine({ files }), scenario));
    }
    const rate = (seconds) => (REQUESTS / median(seconds) / 1e6).toFixed(2);
    console.log(
      `${name}: ${rate(native)} million natively, ${rate(wasm)} million in WASM, ${(median(wasm) / median(native)).toFixed(2)}× the time`,
    );
  }
  rmSync(folder, { recursive: true });
}
