// The stated limits, each at its value and just beyond, under a cap on memory and time. Linux only.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { binary, root, scratchFolder } from "../corpus/support.mjs";

const [KIB, MIB] = [2 ** 10, 2 ** 20];
const CAP = { memoryKib: 8 * MIB, seconds: 300 };
const file = path.join(scratchFolder(), "input");

/** A command is its arguments, or those and the start of a pipeline that feeds it. */
function capped(command) {
  const { feed = "", args = command } = command;
  const script = `ulimit -v ${CAP.memoryKib} && ulimit -t ${CAP.seconds} && ${feed} "$@"`;
  const result = spawnSync("sh", ["-c", script, "sh", binary, ...args], {
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  rmSync(file, { force: true });
  return result;
}

const many = (count, make, between = "\n") =>
  Array.from({ length: count }, (_, at) => make(at)).join(between);
const fixture = (name) => readFileSync(path.join(root, "tests/fixtures", name), "utf8");
const padded = (text, bytes) =>
  text +
  `${" ".repeat(99)}\n`
    .repeat(bytes / 100)
    .padEnd(bytes)
    .slice(0, bytes - Buffer.byteLength(text));
const set = (values) => Object.entries(values).flatMap(([key, value]) => ["--set", `${key}=${value}`]);

function on(command, content, ...rest) {
  writeFileSync(file, content);
  return [command, file, ...rest];
}

function script(source) {
  writeFileSync(file, source);
  return ["run", "streamcluster", "--script", file];
}

const numactl = (nodes, cpus) =>
  `available: ${nodes} nodes (0-${nodes - 1})\n` +
  many(
    nodes,
    (node) => `node ${node} cpus: ${many(cpus, (cpu) => node * cpus + cpu, " ")}\nnode ${node} size: 8192 MB`,
  );
const nodes = (count) => `[${many(count, (id) => `{id=${id},cpus="${id}",memory_gib=8}`, ",")}]`;
const ONE = 'variants=[{name="first-touch"}]';
const placement = (values) => [
  "run",
  "streamcluster",
  ...set({ show: "[]", claims: "[]", ...values }),
  "--set",
  ONE,
];
const paging = (workload, client = "") =>
  on(
    "run",
    `version = 1\nlab = "paging"\nclient = {${client}}\nworkload = {${workload}}\nvariants = [{ name = "lru" }]`,
  );
const vms = (rest) =>
  on("run", `version = 1\nlab = "vm"\nmachine = "numaconnect"\nvariants = [{ name = "vanilla" }]\n${rest}`);
const typed = (workload) =>
  on(
    "run",
    `version = 1\nlab = "persistence"\nmachine = "two-socket"\nvariants = [{ name = "inp" }]\nworkload = { kind = "typed", ${workload} }`,
  );
const channel = (workload) =>
  on("run", `version = 1\nlab = "controller"\nvariants = [{ name = "bliss" }]\nworkload = { ${workload} }`);
const vm = (id, vcpus) => `{ name = "vm${id}", application = "fft", vcpus = ${vcpus}, memory_gib = 1 }`;
const lesson = (steps) =>
  `${fixture("classroom/lesson-version-1.toml").split("[[steps]]")[0]}${many(steps, (at) => `[[steps]]\ntitle = "Step ${at}"\nscenario = "streamcluster"\ntext = "Look."`)}`;
const regions = (pageCounts) => ({
  "workload.pages_per_region": 65_536,
  "workload.regions": `[${pageCounts.map((pages, at) => `{name="r${at}",size_mib=${pages / 256}}`)}]`,
  "workload.phases": '[{name="all",instructions_billion=0.1,uses=[{region="r0"}]}]',
});

function coherent(trace) {
  writeFileSync(file, `${trace}\n`);
  return ["run", "stall", "--input", file];
}

function archive(mebibytes) {
  const folder = scratchFolder();
  const node = path.join(folder, "sys/devices/system/node/node0");
  mkdirSync(node, { recursive: true });
  const files = { cpulist: "0-3\n", distance: "10\n", meminfo: "Node 0 MemTotal: 8388608 kB\n" };
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(node, name), text);
  writeFileSync(path.join(folder, "sys/padding"), Buffer.alloc(mebibytes * MIB));
  spawnSync("tar", ["czf", file, "-C", folder, "sys"]);
  return ["machine", file];
}

const piped = (bytes) => ({
  feed: `{ yes '0x1000 R' | head -n 999; yes '${"#".repeat(999)}'; } | head -c ${bytes} |`,
  args: ["inspect", "-"],
});

/** A `perf.data` and then zeros, in zstd's raw and run-length blocks (RFC 8878). */
function packed(bytes) {
  const BLOCK = 128 * KIB;
  const start = readFileSync(path.join(root, "tests/fixtures/perf-data/plain.perf.data"));
  const head = (size, kind, isLast) => {
    const bits = (size << 3) | (kind << 1) | Number(isLast);
    return Buffer.from([bits, bits >> 8, bits >> 16]);
  };
  const parts = [Buffer.from("28b52ffd0038", "hex"), head(start.length, 0, false), start];
  for (let left = bytes - start.length; left > 0; left -= BLOCK)
    parts.push(head(Math.min(left, BLOCK), 1, left <= BLOCK), Buffer.alloc(1));
  return on("inspect", Buffer.concat(parts));
}

/** Work that hardly waits for memory, at one instruction a cycle and a million cycles an epoch. */
const computing = (epochs) =>
  on(
    "run",
    `version = 1\nlab = "placement"\nepoch_ms = 1\nvariants = [{ name = "first-touch" }]\n` +
      `machine = { clock_ghz = 1, nodes = ${nodes(1)} }\n[workload]\nthreads = 1\nbase_cpi = 1\nmpki = 0.001\n` +
      `regions = [{ name = "r", size_mib = 1 }]\n` +
      `phases = [{ name = "all", instructions_billion = ${epochs / 1000}, uses = [{ region = "r" }] }]`,
  );

const template = readFileSync(path.join(root, "scenarios/scripts/placement/copy.rhai"), "utf8");

/** What is limited, the limit, the command for a size, and how a refusal names the limit. */
const LIMITS = [
  [
    "programs on a channel",
    16,
    (count) => channel(`duration_us = 1, programs = [${"{},".repeat(count)}]`),
    /16/,
  ],
  [
    "typed requests to a channel",
    64,
    (count) => channel(`kind = "typed", requests = "${"read 0 1;".repeat(count)}"`),
    /64/,
  ],
  [
    "microseconds of a channel",
    20_000,
    (us) => channel(`duration_us = ${us}, programs = [{ kind = "light" }]`),
    /20000/,
  ],
  ["bytes of a scenario", MIB, (bytes) => on("run", padded(fixture("scenario/v1.toml"), bytes)), /1 MiB/],
  [
    "bytes of a line",
    MIB,
    (bytes) => on("inspect", `${"0x1000 R\n".repeat(9)}${"#".repeat(bytes)}\n`),
    /1 MiB/,
  ],
  [
    "bytes of hwloc's XML",
    16 * MIB,
    (bytes) => on("machine", padded(fixture("machines/two-sockets.xml"), bytes)),
    /16 MiB/,
  ],
  [
    "bytes of counters",
    64 * MIB,
    (bytes) => on("inspect", padded(fixture("counters/perf-stat.txt"), bytes)),
    /64 MiB/,
  ],
  [
    "counters",
    4096,
    (count) =>
      on(
        "inspect",
        many(count, (at) => `1.000000000,5,,event${at},1000,100.00,,`),
      ),
    /4,?096/,
  ],
  [
    "intervals of 4,096 counters",
    2048,
    (count) =>
      on(
        "inspect",
        `${many(4096, (at) => `1.000000000,5,,event${at},1000,100.00,,`)}\n` +
          many(count - 1, (at) => `${at + 2}.000000000,5,,event0,1000,100.00,,`),
      ),
    /8 million values/,
  ],
  ["MiB beside sysfs in its tar", 255, archive, /256 MiB/],
  ["bytes of a pipe", 4096 * MIB - 1, piped, /4 GiB/],
  ["bytes of a packed perf.data", 64 * KIB * MIB, packed, /64 GiB/],
  [
    "phases",
    64,
    (count) =>
      placement({
        ...regions([16]),
        "workload.phases": `[${many(count, (at) => `{name="p${at}",instructions_billion=0.1,uses=[{region="r0"}]}`, ",")}]`,
      }),
    /64/,
  ],
  ["bytes of a script", 16 * KIB, (bytes) => script(padded(template, bytes)), /16 KiB/],
  ["samples", 1e8, (count) => on("inspect", "7\n".repeat(count)), /100(,000,000| million)/],
  [
    "accesses to page",
    1e8,
    (count) => on("page", "7\n".repeat(count), "--policy", "lru", "--frames", "4"),
    /100(,000,000| million)/,
  ],
  [
    "edges",
    2e7,
    (count) => on("inspect", `# FromNodeId ToNodeId\n${"17 23\n".repeat(count)}`),
    /20(,000,000| million)/,
  ],
  ["nodes to read", 1024, (count) => on("machine", numactl(count, 1)), /1,?024/],
  ["CPUs", 8192, (count) => on("machine", numactl(1, count)), /8,?19[12]/],
  [
    "nodes to simulate",
    128,
    (count) => placement({ machine: `{nodes=${nodes(count)}}`, "workload.threads": 128 }),
    /128/,
  ],
  [
    "threads",
    8192,
    (count) =>
      placement({ machine: '{nodes=[{id=0,cpus="0-8191",memory_gib=64}]}', "workload.threads": count }),
    /8,?192/,
  ],
  [
    "variants",
    16,
    (count) => [
      ...placement({}),
      "--set",
      `variants=[${many(count, (at) => `{name="v${at}",policy="interleave"}`, ",")}]`,
    ],
    /16/,
  ],
  [
    "events",
    256,
    (count) =>
      placement({
        events: `[${many(count, (at) => `{at_s=${(at + 1) / 10},set={workload={mpki=${5 + (at % 2)}}}}`, ",")}]`,
      }),
    /256/,
  ],
  [
    "references",
    6e7,
    (count) => paging(`kind = "zipf", pages = 64, references = ${count}`, "local_pct = 100"),
    /60(,?000,?000| million)/,
  ],
  [
    "pages of a pattern",
    MIB,
    (count) => paging(`kind = "scan", pages = ${count}, references = ${MIB + 1}`),
    /1,?048,?576/,
  ],
  [
    "letters of a page's name",
    16,
    (count) => paging(`kind = "string", string = "${"a".repeat(count)} b"`),
    /16/,
  ],
  ["VMs", 256, (count) => vms(`workload.vms = [${many(count, (id) => vm(id, 1), ",")}]`), /256/],
  [
    "vCPUs",
    16_384,
    (count) =>
      vms(`workload.vms = [${many(count / 128, (id) => `${vm(id, 128)},`)}${count % 128 ? vm("x", 1) : ""}]`),
    /16,?384/,
  ],
  [
    "epochs of VMs",
    20_000,
    (count) => vms(`duration_s = ${count / 10}\nepoch_ms = 100\nworkload.vms = [${vm(0, 1)}]`),
    /20,?000/,
  ],
  ["statements", 100, (count) => typed(`statements = "${many(count, () => "read 1", ";")}"`), /100/],
  ["typed tuples", 40, (count) => typed(`tuples = ${count}, statements = "read 1"`), /40/],
  [
    "vertices of a generated graph",
    1e6,
    (count) => ["run", "pagerank-2", ...set({ "workload.vertices": count, "workload.edges": 2e6 })],
    /1,?000,?000/,
  ],
  ["regions", 64, (count) => placement(regions(Array(count).fill(16))), /64/],
  [
    "model pages",
    MIB,
    (count) => placement(regions([...Array(15).fill(65_536), 65_535, count - MIB + 1])),
    /1,?048,?576/,
  ],
  [
    "typed requests",
    100,
    (count) => ["run", "eight-pages", ...set({ "workload.requests": `"${many(count, () => "0:1", " ")}"` })],
    /100/,
  ],
  [
    "pages of each of 64 threads",
    4096,
    (count) =>
      paging(`kind = "scan", pages = ${count}, references = ${MIB / 32}`, "threads = 64, local_pct = 100"),
    /262,?144/,
  ],
  [
    "items of a sort",
    1_300_000,
    (count) => paging(`kind = "sort", items = ${count}`, "local_pct = 100"),
    /1,?300,?000/,
  ],
  [
    "cache lines of a trace",
    4 * MIB,
    (count) => coherent(many(count, (line) => `0x${(64 * line).toString(16)} W`)),
    /4,?194,?304/,
  ],
  ["steps of a lesson", 64, (count) => on("lesson", lesson(count)), /64/],
];

for (const [what, limit, command, naming] of LIMITS) {
  test(`${limit.toLocaleString("en")} ${what}, and no more`, () => {
    const within = capped(command(limit));
    assert.equal(within.status, 0, within.signal ?? within.stderr);
    const beyond = capped(command(limit + 1));
    assert.equal(beyond.status, 2, beyond.signal ?? beyond.stderr);
    assert.match(beyond.stderr, naming);
  });
}

test("200,000 epochs, whether the work or its waiting goes beyond them", () => {
  const [within, waiting, beyond] = [199_900, 200_000, 200_001].map((epochs) => capped(computing(epochs)));
  assert.equal(within.status, 0, within.signal ?? within.stderr);
  assert.doesNotMatch(within.stdout, /Stopped/);
  assert.match(waiting.stdout, /Stopped after 200,000 epochs/);
  assert.equal(beyond.status, 2);
  assert.match(beyond.stderr, /200,000 epochs/);
});
