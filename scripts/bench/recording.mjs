// What recording costs a program, and how fast lines are resolved, each beside its peers.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { root } from "../lib/run.mjs";
import { nativeBinary as binary } from "../lib/rust.mjs";
import { median } from "./engine.mjs";

const ROUNDS = 9;
const FUNCTIONS = 2000;
const FAULTS = 1_000_000;

/** The program's own time, without the recorder's start and end. */
function secondsUnder(recorder, program, cwd) {
  const [command, ...args] = [...recorder, "bash", "-c", `TIMEFORMAT="took %R"; time ${program}`];
  const { stderr } = spawnSync(command, args, {
    cwd,
    encoding: "utf8",
    env: { ...process.env, OMP_NUM_THREADS: "2" },
  });
  return Number(stderr.match(/took ([\d.]+)/)?.[1]);
}

function slowdowns(cwd) {
  const source = (name) => path.join(root, "tests/recording/programs", name);
  execFileSync("gcc", ["-O2", "-g", "-fopenmp", source("solver.c"), "-o", "solver"], { cwd });
  execFileSync("gcc", ["-O2", "-g", "-pthread", source("kernels.c"), "-o", "kernels"], { cwd });
  const perf = ["perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-F", "997", "-o", "perf.data"];
  const recorders = {
    alone: [],
    numalab: [binary, "record", "--samples", "timer", "-o", "run.data", "--"],
    "perf record": [...perf, "--"],
    "perf record with every fault": [...perf, "-e", "minor-faults/period=1/u", "-d", "--"],
  };
  for (const program of [
    "./solver serial 256 100",
    "./kernels hash 4",
    "./kernels chase 4",
    "./solver parallel 512 1",
  ]) {
    // Ratios within a round, since the machine's speed drifts between rounds.
    const rounds = Array.from({ length: ROUNDS }, () =>
      Object.values(recorders).map((recorder) => secondsUnder(recorder, program, cwd)),
    );
    const ratios = Object.keys(recorders).map(
      (name, at) => `${name} ${median(rounds.map((times) => times[at] / times[0])).toFixed(3)}`,
    );
    console.log(
      `${program} takes ${median(rounds.map(([alone]) => alone)).toFixed(2)} s. Times that: ${ratios.slice(1).join(", ")}`,
    );
  }
  // Writing out every access would take hours, so this is lackey's cheapest mode, on a short run.
  const [alone, lackey] = [
    [],
    ["valgrind", "-q", "--trace-children=yes", "--tool=lackey", "--detailed-counts=yes"],
  ].map((recorder) => secondsUnder(recorder, "./solver serial 64 20", cwd));
  console.log(
    `Under valgrind's lackey, which only counts the accesses: ${(lackey / alone).toFixed(0)} times`,
  );
}

/** Each function faults pages in from a line of its own, through an inlined call. */
function manyLines() {
  const functions = Array.from(
    { length: FUNCTIONS },
    (_, at) =>
      `static inline void put${at}(volatile char *page) { *page = ${at % 100}; }\n__attribute__((noinline)) void fill${at}(char *pages) { for (int at = 0; at < ${FAULTS / FUNCTIONS}; at++) put${at}(pages + 4096L * at); }`,
  );
  const calls = functions.map((_, at) => `fill${at}(pages); madvise(pages, bytes, MADV_DONTNEED);`);
  return `#include <sys/mman.h>\n${functions.join("\n")}
int main(void) { long bytes = 4096L * ${FAULTS / FUNCTIONS}; char *pages = mmap(0, bytes, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
madvise(pages, bytes, MADV_NOHUGEPAGE);\n${calls.join("\n")} }\n`;
}

function resolving(cwd) {
  const output = (command, args, input) =>
    execFileSync(command, args, { cwd, input, encoding: "utf8", maxBuffer: 2 ** 29 - 100, stdio: "pipe" });
  writeFileSync(path.join(cwd, "lines.c"), manyLines());
  output("gcc", ["-O2", "-g", "-no-pie", "lines.c", "-o", "lines"]);
  output("perf", [
    "record",
    "-q",
    "-N",
    "-m",
    "8M",
    "-e",
    "minor-faults:u",
    "-c",
    "1",
    "-d",
    "-o",
    "lines.data",
    "./lines",
  ]);
  const seconds = (command, args) =>
    Math.min(
      ...[0, 1, 2].map(() => {
        const began = performance.now();
        output(command, args);
        return (performance.now() - began) / 1000;
      }),
    );
  const theirs = seconds("perf", ["report", "-i", "lines.data", "--stdio", "--sort", "srcline"]);
  const ours = seconds(binary, ["explore", "lines.data", "--json"]);
  console.log(
    `A million samples on ${FUNCTIONS} lines: explore ${ours.toFixed(2)} s, perf report --sort srcline ${theirs.toFixed(2)} s, ${(theirs / ours).toFixed(1)} times as fast`,
  );

  const [head, ...rows] = output(binary, ["convert", "lines.data", "-"]).trimEnd().split("\n");
  const [file, line] = ["file", "line"].map((name) => head.split(",").indexOf(name));
  const places = rows.map((row) => row.split(",", line + 1)).map((cells) => `${cells[file]}:${cells[line]}`);
  const addresses = output("perf", ["script", "-i", "lines.data", "-F", "ip"]).trim().split(/\s+/);
  const distinct = [...new Set(addresses)];
  const truths = output("addr2line", ["-e", "lines"], distinct.join("\n")).trimEnd().split("\n");
  const truthOf = new Map(distinct.map((address, at) => [address, truths[at].replace(/ \(discr.*/, "")]));
  const known = [...addresses.entries()].filter(([, address]) => truthOf.get(address).includes("lines.c:"));
  const agreeing = known.filter(([at, address]) => truthOf.get(address) === places[at]).length;
  console.log(`addr2line agrees on ${agreeing} of ${known.length} samples in the program`);
}

export function bench() {
  const folder = mkdtempSync(path.join(tmpdir(), "numalab-bench-"));
  try {
    resolving(folder);
    slowdowns(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
