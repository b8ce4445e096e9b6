// What people paste: the made and the public reports, healthy hosts, and the real tools as oracles.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { binary, corpus, expected, numalab, numalabJson } from "./support.mjs";

const MIB = 2 ** 20;
const report = (name) => path.join(corpus, "reports", name);
const near = (value, wanted, by) => assert.ok(Math.abs(value - wanted) <= by, `${value} is not ${wanted}`);
const rounded = (values, unit, digits = 0) => values.map((value) => Number((value / unit).toFixed(digits)));
const row = ({ rows }, label) => rows.find((own) => own.label === label).values;
const alarms = ({ findings }) => findings.filter(({ level }) => level !== "note").map(({ kind }) => kind);
const cpusOf = (list) =>
  list.split(",").flatMap((run) => {
    const [first, last = first] = run.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, at) => first + at);
  });

function ofText(command, input) {
  const { status, stdout, stderr } = spawnSync(binary, [command, "-", "--json"], { input, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

function hasNodes({ machine }, { node_ids, cpu_lists }) {
  assert.deepEqual(
    machine.nodes.map(({ id, cpus }) => [id, cpus]),
    node_ids.map((id, at) => [id, cpusOf(cpu_lists[at])]),
  );
}

function hasBusiestSocket({ findings: [first] }, { busiest_socket, its_share_pct }) {
  assert.equal(first.kind, "traffic_imbalance");
  assert.equal(first.title, `Socket ${busiest_socket} carries ${its_share_pct}% of the memory traffic`);
}

const CHECKS = {
  "numa-maps-bound-shared-libs.txt"({ findings: [first], picture }, want) {
    assert.deepEqual([first.kind, first.level, first.commands], ["binding_holds", "note", []]);
    assert.match(first.text, /^All of its own memory, .* is on node 1\. .* on node 0 are shared file pages/);
    assert.deepEqual(
      picture.cards.map((card) => card.program_bytes),
      [want.shared_file_bytes_by_node[0], want.anonymous_bytes_by_node[1]],
    );
  },
  "numastat-commands-between.txt"({ tables, findings }, want) {
    assert.deepEqual(
      tables.map((table) => [table.rows.length, rounded(row(table, "Total"), MIB)]),
      [want.total_mib_before, want.total_mib_after].map((total) => [want.rows_in_each, total]),
    );
    assert.equal(findings[0].kind, "before_and_after");
  },
  "session-numactl-taskset-numastat.txt"(found, want) {
    hasNodes(found, want);
    assert.deepEqual(rounded(row(found.tables[0], "Total"), MIB, 1), want.process_total_mib_by_node);
    assert.deepEqual(alarms(found), ["threads_away_from_memory"]);
    assert.match(
      found.findings[0].text,
      RegExp(`runs on node ${want.process_runs_on_node},.*\\(${want.remote_share_pct}%\\)`),
    );
  },
  "numastat-m-hugepage-pool.txt"(found, want) {
    assert.deepEqual(rounded(row(found.tables[0], "HugePages_Total"), MIB), want.hugepages_total_mib);
    assert.deepEqual(rounded(row(found.tables[0], "HugePages_Free"), MIB), want.hugepages_free_mib);
    assert.deepEqual(alarms(found), ["huge_pages_reserved"]);
    const inUse = `${want.hugepages_in_use_mib[0] / 1024} GiB are in use, on node ${want.node_with_hugepages_in_use}`;
    assert.match(found.findings[0].text, RegExp(inUse));
  },
  "numactl-nodes-without-dimms.txt"({ findings: [first] }, want) {
    assert.deepEqual([first.kind, first.nodes], ["cpus_without_memory", want.nodes_with_cpus_and_no_memory]);
    assert.match(first.text, RegExp(`^${want.cpus_without_local_memory} of the ${want.cpus} CPUs .* DIMMs`));
  },
  "nvidia-smi-topo.txt"(found, want) {
    const gpus = found.devices.filter(({ kind }) => kind === "gpu");
    assert.deepEqual(
      gpus.map(({ node, cpus }) => [node, cpus]),
      want.gpu_nodes.map((node) => [node, want.cpu_lists[node]]),
    );
    assert.deepEqual(
      [found.findings[0].commands, found.lists_every_node],
      [want.commands, want.lists_every_node],
    );
  },
  "lstopo-text.txt"(found, want) {
    hasNodes(found, want);
    const sizes = found.machine.nodes.map((node) => node.memory_bytes);
    assert.deepEqual(
      [rounded(sizes, 2 ** 30), found.machine.distances],
      [want.memory_gib_rounded, want.distances],
    );
  },
  "likwid-topology.txt"(found, want) {
    hasNodes(found, want);
    const sizes = found.machine.nodes.map((node) => node.memory_bytes);
    assert.deepEqual([rounded(sizes, MIB, 1), found.machine.distances], [want.memory_mib, want.distances]);
  },
  "pcm-memory-screen.txt"(found, want) {
    const [table] = found.tables;
    assert.deepEqual(rounded(row(table, "Memory read"), 1e-3, 2), want.read_mbps);
    assert.deepEqual(rounded(row(table, "Memory written"), 1e-3, 2), want.written_mbps);
    assert.deepEqual(
      table.rows.flatMap(({ label }) => label.match(/(?<=Ch)\d+(?=Read)/) ?? []).map(Number),
      want.channels,
    );
    hasBusiestSocket(found, want);
  },
  "uprof-pcm-memory.csv"(found, want) {
    assert.deepEqual(rounded(row(found.tables[0], "Memory read"), 1, 2), want.read_gbps);
    assert.deepEqual(rounded(row(found.tables[0], "Memory written"), 1, 2), want.written_gbps);
    hasBusiestSocket(found, want);
  },
  "mlc-numa-off.txt"(found, want) {
    assert.deepEqual([found.machine.sockets, found.machine.nodes.length], [want.sockets, want.numa_nodes]);
    assert.deepEqual(alarms(found), ["numa_off"]);
    assert.match(found.findings[0].text, RegExp(`at ${want.latency_ns} ns`));
    assert.ok(numalab("machine", report("mlc-numa-off.txt")).stderr.includes(want.must_warn));
  },
  "perf-stat-rows-only.txt"(found, want) {
    assert.equal(found.sections[0].format, want.format);
    assert.deepEqual(
      Object.fromEntries(found.tables[0].rows.map(({ label, values }) => [label, values[0]])),
      want.counts,
    );
    assert.deepEqual(alarms(found), ["remote_loads"]);
    assert.match(found.findings[0].text, RegExp(`^${want.remote_loads_pct}% of`));
  },
};

for (const [name, check] of Object.entries(CHECKS))
  test(`${name} gives its expected values and answer`, () =>
    check(numalabJson("diagnose", report(name)), expected("reports")[name].expected));

test("the public reports: NUMA off, CXL, and two evenly loaded sockets", () => {
  assert.deepEqual(alarms(numalabJson("diagnose", report("public/mlc-broadwell-2s-numa-off.txt"))), [
    "numa_off",
  ]);
  const cxl = numalabJson("diagnose", report("public/mlc-sapphirerapids-cxl.txt"));
  assert.deepEqual([cxl.findings, cxl.machine.nodes[1].cpus], [[], []]);
  near(cxl.picture.machine.nodes[1].latency_ns / cxl.picture.machine.nodes[0].latency_ns, 437.5 / 106.3, 0.4);
  const even = numalabJson("diagnose", report("public/uprof-zen3-2s-memory.csv"));
  assert.deepEqual(even.findings, []);
  for (const [at, gbps] of [132.53, 133.44].entries()) near(even.picture.cards[at].traffic_gbps, gbps, 0.02);
});

test("a session's commands give one answer in every order, with and without their prompts", () => {
  const text = readFileSync(report("session-numactl-taskset-numastat.txt"), "utf8");
  const [a, b, c] = text.split(/^(?=ops@)/m);
  const answer = (parts) => {
    const { machine, findings } = ofText("diagnose", parts.join(""));
    return { machine, findings };
  };
  for (const order of [
    [a, c, b],
    [b, a, c],
    [b, c, a],
    [c, a, b],
    [c, b, a],
  ]) {
    assert.deepEqual(answer(order), answer([text]));
    assert.deepEqual(answer(order.map((part) => part.replace(/.*\n/, ""))), answer([text]));
  }
});

/** The corpus's manifests describe what is wrong with each of these. All its other hosts are healthy. */
const UNHEALTHY = {
  "power-3n-double-quoted.txt": "cpus_without_memory",
  "power-cpu-only-and-memory-only.txt": "cpus_without_memory",
  "fakememinitiators-1np2c+1npp+gi.tar.bz2": "cpus_without_memory",
  "m-p-llama-2n.txt": "huge_pages_reserved",
  "pcm-gold5320-llama.csv": "traffic_imbalance",
  "pcm-gold6130-4s-llama.csv": "traffic_imbalance",
  "pcm-silver4216-llama.csv": "traffic_imbalance",
  "pcm-memory-gold5320-llama.csv": "traffic_imbalance",
  "pcm-memory-gold6130-4s-llama.csv": "traffic_imbalance",
  "pcm-memory-silver4216-llama.csv": "traffic_imbalance",
  "pcm-numa-gold5118-cut.txt": "remote_loads",
  "pcm-numa-r820-4n.txt": "remote_loads",
  "node-loads-mysql-remote.txt": "remote_loads",
  "balancing-excerpt.txt": "balancing_costs",
  "power-numa-annotated.txt": "balancing_costs",
};

test("healthy hosts raise no alarm, and splitting a file changes no machine", (context) => {
  const files = ["topologies", "counters", "measured/mlc"].flatMap((part) =>
    readdirSync(path.join(corpus, part), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !/^(MANIFEST|expected|summary-)/.test(entry.name))
      .map((entry) => path.join(entry.parentPath, entry.name)),
  );
  for (const file of files) {
    const [found, wrong] = [numalabJson("diagnose", file), UNHEALTHY[path.basename(file)]];
    assert.deepEqual([alarms(found), found.left_out], [wrong ? [wrong] : [], []], file);
    if (!file.includes("counters"))
      assert.deepEqual(found.machine.nodes, numalabJson("machine", file).nodes, file);
  }
  context.diagnostic(
    `${files.length - Object.keys(UNHEALTHY).length} of ${files.length} files raise no alarm`,
  );
});

test("lstopo's text of each real machine gives the nodes and devices of its XML", (context) => {
  const folder = path.join(corpus, "topologies/hwloc");
  let compared = 0;
  for (const name of readdirSync(folder)) {
    const file = path.join(folder, name);
    // Debian's hwloc cannot read version 3, and it rebuilds version 1 with other nodes.
    if (!readFileSync(file, "utf8").includes('<topology version="2.0">')) continue;
    const text = execFileSync("lstopo-no-graphics", ["--input", file], { stdio: "pipe" });
    const shape = ({ nodes, devices = [] }) => ({
      cpus: nodes.map(({ id, cpus }) => [id, cpus]),
      devices: devices.map(({ kind, node, address }) => [kind, node, address]),
    });
    assert.deepEqual(shape(ofText("machine", text)), shape(numalabJson("machine", file)), name);
    compared++;
  }
  context.diagnostic(`${compared} machines`);
  assert.ok(compared >= 5);
});

test("libvirt's own test host reads as virsh describes it", () => {
  const virsh = (...words) =>
    execFileSync("virsh", ["--connect", "test:///default", ...words], { encoding: "utf8" });
  const { nodes } = ofText("machine", virsh("capabilities"));
  const count = (label) => Number(virsh("nodeinfo").match(RegExp(`^${label}\\S*: +(\\d+)`, "m"))[1]);
  assert.deepEqual(
    [nodes.length, nodes.flatMap(({ cpus }) => cpus).length],
    [count("NUMA cell"), count("CPU")],
  );
});

test("the gate fails on a finding of its level, and when it could not see", () => {
  const status = (name, level) => numalab("diagnose", report(name), "--fail-on", level).status;
  assert.deepEqual(
    [status("likwid-topology.txt", "note"), status("numactl-nodes-without-dimms.txt", "problem")],
    [0, 1],
  );
  assert.deepEqual([status("mlc-numa-off.txt", "problem"), status("mlc-numa-off.txt", "warning")], [0, 1]);
  assert.equal(status("numastat-commands-between.txt", "problem"), 1);
});

test("each report's answer fits one screen", () => {
  for (const name of Object.keys(CHECKS)) {
    const lines = numalab("diagnose", report(name)).stdout.trimEnd().split("\n");
    const rows = lines.reduce((sum, line) => sum + Math.max(1, Math.ceil(line.length / 80)), 0);
    assert.ok(rows <= 24, `${name} takes ${rows} rows`);
  }
});
