// The same million samples on hosts of other shapes, and scenarios at ten times their size. Linux only.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Stop } from "../lib/run.mjs";
import { nativeBinary } from "../lib/rust.mjs";
import { writePerfData } from "./perf-data.mjs";

const [SAMPLES, PAGES, ROUNDS] = [1e6, 1e5, 3];
const SHAPES = {
  "32 nodes": { nodes: 32 },
  "128 nodes": { nodes: 128 },
  "2,000 threads": { threads: 2000 },
  "500 processes": { processes: 500 },
  "20,000 processes": { processes: 20_000 },
  "50,000 mappings": { mappings: 50_000 },
  "ten minutes": { seconds: 600 },
};
const APPLICATIONS = ["sockshop", "derby", "fft", "sor", "mpegaudio", "sunflow", "stream"];

/** The least processor time of a few rounds, which other work on the machine hardly changes. */
function seconds(...command) {
  const round = () => {
    const timed = ["-c", 'TIMEFORMAT="took %U %S"; time "$@"', "bash", ...command];
    const { status, stderr } = spawnSync("bash", timed, {
      encoding: "utf8",
      stdio: ["ignore", "ignore", "pipe"],
    });
    if (status !== 0) throw new Stop(`${command.join(" ")} failed: ${stderr}`);
    const [, user, system] = stderr.match(/took ([\d.]+) ([\d.]+)/);
    return Number(user) + Number(system);
  };
  return Math.min(...Array.from({ length: ROUNDS }, round));
}

const numalab = (...args) => seconds(nativeBinary, ...args);
const report = (name, own, other, otherName) =>
  console.log(`${name.padEnd(48)}${own.toFixed(2)} s, ${(own / other).toFixed(2)} times ${otherName}`);

function shapes(inFolder) {
  const file = inFolder("perf.data");
  const explore = (shape, samples = SAMPLES) => {
    writePerfData(file, samples, PAGES - 1, { seconds: 10, ...shape });
    return numalab("explore", file);
  };
  const plain = explore({});
  const table = seconds("perf", "mem", "-i", file, "report", "--stdio", "--sort", "mem");
  const fields = seconds("perf", "script", "-i", file, "-F", "tid,cpu,time,addr,data_src,weight,phys_addr");
  const inspect = numalab("inspect", file);
  report("explore", plain, table, "perf mem report");
  report("perf mem report", table, inspect, "inspect");
  report("perf script, with the fields that are needed", fields, inspect, "inspect");
  for (const name of ["table.csv", "table.parquet"])
    execFileSync(nativeBinary, ["convert", file, inFolder(name)], { stdio: "ignore" });
  const [csv, parquet] = ["table.csv", "table.parquet"].map((name) => numalab("inspect", inFolder(name)));
  report("inspect, Parquet", parquet, csv, "CSV");
  execFileSync("gzip", ["-k", file]);
  report(
    "inspect, gzip",
    numalab("inspect", `${file}.gz`),
    seconds("gzip", "-t", `${file}.gz`) + inspect,
    "gzip -t and inspect",
  );
  for (const [name, shape] of Object.entries(SHAPES))
    report(`explore, ${name}`, explore(shape), plain, "plain");
  const [brief, long] = [10, 600].map((duration) => explore({ nodes: 32, seconds: duration }, SAMPLES / 10));
  report("a tenth of the samples, 32 nodes, ten minutes", long, brief, "ten seconds");
}

/** As `numactl -H` lists it, with four nodes to a socket and 16 CPUs to a node. */
function listing(count) {
  const ids = Array.from({ length: count }, (_, id) => id);
  const cpus = (id) => Array.from({ length: 16 }, (_, cpu) => 16 * id + cpu).join(" ");
  const distance = (from, to) => (from === to ? 10 : from >> 2 === to >> 2 ? 12 : 32);
  return [
    `available: ${count} nodes (0-${count - 1})`,
    ...ids.flatMap((id) => [`node ${id} cpus: ${cpus(id)}`, `node ${id} size: 65536 MB`]),
    `node distances:\nnode ${ids.join(" ")}`,
    ...ids.map((from) => `${from}: ${ids.map((to) => distance(from, to)).join(" ")}`),
  ].join("\n");
}

function cloud(count) {
  const vm = (_, at) =>
    `{ name = "vm-${at}", application = "${APPLICATIONS[at % APPLICATIONS.length]}", vcpus = 1, memory_gib = 2, arrives_s = ${(at * 20) / count} }`;
  return `version = 1\nlab = "vm"\nmachine = "numaconnect"\nvariants = [{ name = "vanilla" }, { name = "sm-ipc" }]
[workload]\nvms = [${Array.from({ length: count }, vm).join(",\n")}]\n`;
}

function scenarios(inFolder) {
  const streamcluster = (nodes) => {
    writeFileSync(inFolder("machine.txt"), listing(nodes));
    return numalab(
      "run",
      "streamcluster",
      "--machine",
      inFolder("machine.txt"),
      "--set",
      `workload.threads=${16 * nodes}`,
    );
  };
  const vms = (count) => {
    writeFileSync(inFolder("cloud.toml"), cloud(count));
    return numalab("run", inFolder("cloud.toml"));
  };
  report("run streamcluster, 128 nodes", streamcluster(128), streamcluster(32), "32 nodes");
  report("run, 200 small VMs", vms(200), vms(20), "20");
}

export function bench() {
  if (process.platform !== "linux") return console.log("The benchmark of shapes needs Linux and perf.\n");
  const folder = mkdtempSync(path.join(tmpdir(), "numalab-bench-"));
  try {
    for (const part of [shapes, scenarios]) part((name) => path.join(folder, name));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
