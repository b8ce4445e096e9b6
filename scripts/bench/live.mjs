// What the monitor costs: its share of a core, and what `record` adds beside perf. Linux only.

import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import path from "node:path";
import { root } from "../lib/run.mjs";
import { nativeBinary } from "../lib/rust.mjs";

const PROCESSES = [1000, 10_000];
const TICKS = 45;
const ROUNDS = 9;
const folder = path.join(root, "target", "bench");

function overhead(processes) {
  const idlers = Array.from({ length: processes }, () =>
    spawn("sleep", [String(TICKS + 120)], { stdio: "ignore" }),
  );
  const lines = execFileSync(nativeBinary, ["live", "--json", "--count", String(TICKS)], {
    encoding: "utf8",
    maxBuffer: 1 << 26,
  });
  for (const idler of idlers) idler.kill();
  const { cpu_pct } = JSON.parse(lines.trim().split("\n").at(-1)).overhead;
  console.log(`${processes} processes, a tick a second: ${cpu_pct}% of a core (aim: under 1%)`);
}

function slowdown(sweeps) {
  const [program, file] = [path.join(folder, "faults"), path.join(folder, "faults.data")];
  execFileSync("cc", ["-O2", "-o", program, path.join(root, "scripts/bench/faults.c")]);
  const fields = ["-e", "minor-faults", "-c", "1", "-d", "--sample-cpu", "--phys-data", "--data-page-size"];
  const command = [program, String(sweeps)];
  const ways = {
    alone: command,
    "numalab record": [nativeBinary, "record", "--samples", "faults", "-o", file, "--", ...command],
    "perf record": ["perf", "record", "-q", "--no-buildid", ...fields, "-o", file, "--", ...command],
  };
  const results = Object.fromEntries(Object.keys(ways).map((name) => [name, { times: [], samples: [] }]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, [start, ...args]] of Object.entries(ways)) {
      results[name].times.push(Number(execFileSync(start, args, { stdio: ["ignore", "pipe", "ignore"] })));
      if (name !== "alone")
        results[name].samples.push(
          JSON.parse(
            execFileSync(nativeBinary, ["inspect", "--json", file], { stdio: ["ignore", "pipe", "ignore"] }),
          ).samples,
        );
      rmSync(file, { force: true });
    }
  }
  const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
  for (const [name, { times, samples }] of Object.entries(results))
    console.log(
      `  ${name.padEnd(16)}${median(times).toFixed(3)} s, ${(median(times) / median(results.alone.times)).toFixed(2)}×, ${median(samples) ?? "no"} samples`,
    );
}

export async function bench() {
  if (process.platform !== "linux") return console.log("The benchmark of the monitor needs Linux.\n");
  mkdirSync(folder, { recursive: true });
  for (const sweeps of [32, 320]) {
    console.log(`A program that does nothing but fault, ${sweeps << 14} times, by its own clock`);
    slowdown(sweeps);
  }
  for (const processes of PROCESSES) overhead(processes);
}
