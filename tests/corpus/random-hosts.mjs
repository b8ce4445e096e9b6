// Random hosts with several programs, as the files that an engineer would bring. It knows nothing of the advisor: a
// host changes only by what the advised shell commands say.

import { writeFileSync } from "node:fs";
import path from "node:path";
import { randomLcg } from "d3";

export const NODE_MIB = 16_384;
export const NODE_CPUS = 8;
const PAGES = 192;
const ROWS_PER_THREAD = 1200;

const range = (length) => Array.from({ length }, (_, at) => at);
const sum = (values) => values.reduce((a, b) => a + b, 0);

/** A program is one process, or several that share all their memory. `homes` are nodes that its pages take in turn. */
export function randomHost(seed) {
  const random = randomLcg(seed / 1009);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const nodes = range(pick([2, 2, 4]));
  const host = { nodes, programs: [], otherMib: nodes.map(() => 0) };
  for (const index of range(pick([2, 3, 4]))) {
    const pids = range(pick([1, 1, 2, 3])).map((at) => 1000 * (index + 1) + 100 * at);
    const first = pick(nodes);
    const isSpread = pids.length > 1 && random() < 0.5;
    const threads = range(pids.length === 1 ? 3 : 2 * pids.length).map((at) => ({
      pid: pids[at % pids.length],
      node: isSpread ? (first + (at % pids.length)) % nodes.length : first,
    }));
    const homes = random() < 0.15 ? nodes : [pick(nodes)];
    const program = { pids, threads, homes, mib: pick([256, 1024, 3072]), period: pick([2e4, 2e5, 6e5]) };
    const trial = { ...host, programs: [...host.programs, program] };
    if (nodes.every((node) => busyCpus(trial, node) <= NODE_CPUS)) host.programs.push(program);
  }
  host.otherMib = nodes.map((node) =>
    Math.max(0, freeMib(host, node) - pick([100, 1100, 2000, 3500, 6000, 12_000])),
  );
  return host;
}

const mibOn = ({ homes, mib }, node) => (homes.includes(node) ? mib / homes.length : 0);
const threadsOn = ({ threads }, node) => threads.filter((thread) => thread.node === node).length;
export const busyCpus = ({ programs }, node) => sum(programs.map((program) => threadsOn(program, node)));
export const freeMib = ({ programs, otherMib }, node) =>
  NODE_MIB - otherMib[node] - sum(programs.map((program) => mibOn(program, node)));

/** The requests that a node's memory gets, in no particular unit. */
export const loadOn = ({ programs }, node) =>
  sum(programs.map((own) => (own.threads.length * own.period * mibOn(own, node)) / own.mib));

export const localShare = (program) =>
  sum(program.threads.map(({ node }) => mibOn(program, node) / program.mib)) / program.threads.length;

function trace(host) {
  const random = randomLcg(0.5);
  const taken = host.nodes.map(() => 0);
  const threads = host.programs.flatMap((program, index) =>
    program.threads.map(({ pid, node }, at) => {
      const cpu = NODE_CPUS * node + (taken[node]++ % NODE_CPUS);
      return { program, start: `${pid},${pid + at + 1},${cpu}`, base: 0x7f0000000000 + index * 2 ** 36 };
    }),
  );
  const rows = range(ROWS_PER_THREAD).flatMap((turn) =>
    threads.map(({ program: { homes, period }, start, base }) => {
      const page = Math.floor(random() * PAGES);
      return `${10 * turn},${start},0x${(base + 4096 * page).toString(16)},R,${homes[page % homes.length]},${period}`;
    }),
  );
  return ["time_ms,pid,thread,cpu,address,op,node,period", ...rows];
}

function listing(host) {
  const { nodes } = host;
  const described = nodes.flatMap((node) => [
    `node ${node} cpus: ${range(NODE_CPUS)
      .map((cpu) => NODE_CPUS * node + cpu)
      .join(" ")}`,
    `node ${node} size: ${NODE_MIB} MB`,
    `node ${node} free: ${Math.round(freeMib(host, node))} MB`,
  ]);
  const distances = nodes.map((from) => `${from}: ${nodes.map((to) => (from === to ? 10 : 21)).join(" ")}`);
  const head = `available: ${nodes.length} nodes (0-${nodes.length - 1})`;
  return [head, ...described, "node distances:", `node ${nodes.join(" ")}`, ...distances];
}

function numastat({ nodes, programs }) {
  const rows = programs.flatMap((program) =>
    program.pids.map((pid) => [`${pid} (app)`, ...nodes.map((node) => mibOn(program, node)), program.mib]),
  );
  const total = ["Total", ...range(nodes.length + 1).map((at) => sum(rows.map((row) => row[at + 1])))];
  const head = `PID ${nodes.map((node) => `Node ${node}`).join(" ")} Total`;
  return ["Per-node process memory usage (in MBs)", head, ...[...rows, total].map((row) => row.join(" "))];
}

/** Gives the trace, and the options that add the listings. */
export function writeEvidence(host, folder) {
  const [samples, ...listings] = [trace, listing, numastat].map((lines) => {
    const file = path.join(folder, `${lines.name}.txt`);
    writeFileSync(file, `${lines(host).join("\n")}\n`);
    return file;
  });
  return [samples, listings.flatMap((file) => ["--machine", file])];
}

const listed = (list) =>
  list.split(",").flatMap((run) => {
    const [first, last = first] = run.split("-").map(Number);
    return range(last - first + 1).map((at) => first + at);
  });

/** The host after these shell lines have acted on the program with these process ids. */
export function afterCommands(host, pids, commands) {
  const text = commands.join("\n");
  const [cpus, gathered, interleaved] = [
    /taskset -apc (\S+)/,
    /migratepages \S+ \S+ (\d+)/,
    /--interleave=(\S+)/,
  ].map((pattern) => pattern.exec(text)?.[1]);
  if (!(cpus ?? gathered ?? interleaved)) throw new Error(`These commands are not understood: ${text}`);
  const changed = (program) => {
    const hosts = cpus && [...new Set(listed(cpus).map((cpu) => Math.floor(cpu / NODE_CPUS)))];
    const moved = (thread, at) =>
      !hosts || hosts.includes(thread.node) ? thread : { ...thread, node: hosts[at % hosts.length] };
    const nodes = gathered ?? interleaved;
    const homes = nodes === "all" ? host.nodes : nodes ? listed(nodes) : program.homes;
    return { ...program, homes, threads: program.threads.map(moved) };
  };
  return { ...host, programs: host.programs.map((own) => (own.pids.includes(pids[0]) ? changed(own) : own)) };
}
