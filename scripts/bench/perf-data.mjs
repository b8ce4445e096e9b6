// Writes a perf.data shaped as Intel's load sampling, in file mode. perf itself reads it.

import { closeSync, openSync, writeSync } from "node:fs";

const CPUS_PER_NODE = 8;
const PID = 4000;
const HEAP = 0x7f00_0000_0000;
const NODE_BYTES = 2 ** 37;
const PERIOD = 10_007;
const PAGE_BYTES = 4096;
const ROUND_SAMPLES = 20_000;
const SAMPLE_BYTES = 80;
/** IP, TID, TIME, ADDR, CPU, PERIOD, DATA_SRC, PHYS_ADDR and WEIGHT_STRUCT. */
const SAMPLE_TYPE = [0, 1, 2, 3, 7, 8, 15, 19, 24].reduce((bits, bit) => bits + 2 ** bit, 0);
const [HEADER_BYTES, ATTR_BYTES] = [104, 128];
const [NRCPUS, NUMA_TOPOLOGY, MEM_TOPOLOGY] = [7, 14, 22];
const [COMM, SAMPLE, MMAP2, FINISHED_ROUND] = [3, 9, 10, 68];
const USER = 2;
/** A load that hit RAM, in the old mask and in the new fields; the halves of `data_src`. */
const SOURCES = { local: [2 | (0x82 << 5), 13 << 1], remote: [2 | (0x102 << 5), (13 << 1) | (1 << 5)] };

const u32 = (...values) => Buffer.from(Uint32Array.from(values).buffer);
const u64 = (...values) => Buffer.from(BigUint64Array.from(values, BigInt).buffer);
const padded = (text) => Buffer.from(text.padEnd(8 * Math.ceil((text.length + 1) / 8), "\0"));
const string = (text) => Buffer.concat([u32(padded(text).length), padded(text)]);

function record(kind, ...parts) {
  const body = Buffer.concat(parts);
  return Buffer.concat([u32(kind, USER | ((body.length + 8) << 16)), body]);
}

function features(nodes) {
  const ids = Array.from({ length: nodes }, (_, node) => node);
  const topology = ids.flatMap((node) => [
    u32(node),
    u64(NODE_BYTES / 1024, NODE_BYTES / 1024),
    string(`${node * CPUS_PER_NODE}-${(node + 1) * CPUS_PER_NODE - 1}`),
  ]);
  // Each node has one block of memory, which a bitmap of 128 bits names.
  const blocks = ids.map((node) =>
    u64(node, 128, 128, ...(node < 64 ? [2 ** node, 0] : [0, 2 ** (node - 64)])),
  );
  return [
    u32(nodes * CPUS_PER_NODE, nodes * CPUS_PER_NODE),
    Buffer.concat([u32(nodes), ...topology]),
    Buffer.concat([u64(1, NODE_BYTES, nodes), ...blocks]),
  ];
}

/** A thread's process, its id, and its CPU. The processes deal the threads out among them. */
function threadOf(thread, { nodes, threads, processes }) {
  const cpus = nodes * CPUS_PER_NODE;
  return [PID + (thread % processes), PID + thread, Math.floor((thread * cpus) / threads)];
}

/** A page is left free after each of a process's mappings, so that they stay apart. */
function addressOf(page, { pages, processes, mappings }) {
  const pagesOfMapping = Math.ceil(pages / processes / mappings);
  return HEAP + PAGE_BYTES * (page + Math.floor(page / pagesOfMapping));
}

/** All pages lie on node 0, as after one thread has filled them. With as many pages as samples, each has one. */
function samples(first, count, shape) {
  const { total, pages, threads, processes, seconds } = shape;
  const words = new Uint32Array((count * SAMPLE_BYTES) / 4);
  const halves = (value) => [value % 2 ** 32, Math.floor(value / 2 ** 32)];
  const pagesOfProcess = Math.ceil(pages / processes);
  for (let index = first; index < first + count; index++) {
    const mixed = Math.imul(index ^ (index >>> 13), 0x9e37_79b1) >>> 0;
    const [pid, tid, cpu] = threadOf(Math.floor((mixed / 2 ** 32) * threads), shape);
    const page =
      pages === total
        ? (index * 7919) % pagesOfProcess
        : (Math.imul(mixed ^ (mixed >>> 15), 0x85eb_ca6b) >>> 0) % pagesOfProcess;
    const [inPage, isLocal] = [64 * (index % 64), cpu < CPUS_PER_NODE];
    const time = halves(Math.round(1e9 * (1 + (index * seconds) / total)));
    const head = [SAMPLE, USER | (SAMPLE_BYTES << 16), 0x40_1000, 0, pid, tid, ...time];
    const access = [...halves(addressOf(page, shape) + inPage), cpu, 0, PERIOD, 0, isLocal ? 240 : 390, 0];
    const physical = PAGE_BYTES * (1 + (pid - PID) * pagesOfProcess + page) + inPage;
    const source = [...SOURCES[isLocal ? "local" : "remote"], ...halves(physical)];
    words.set([...head, ...access, ...source], ((index - first) * SAMPLE_BYTES) / 4);
  }
  return Buffer.from(words.buffer);
}

function* introductions(shape) {
  const { pages, threads, processes, mappings } = shape;
  const pagesOfMapping = Math.ceil(pages / processes / mappings);
  for (let pid = PID; pid < PID + processes; pid++)
    for (let mapping = 0; mapping < mappings; mapping++) {
      const range = u64(addressOf(mapping * pagesOfMapping, shape), PAGE_BYTES * pagesOfMapping, 0, 0, 0, 0);
      yield record(MMAP2, u32(pid, pid), range, u32(3, 2), padded("//anon"));
    }
  for (let thread = 0; thread < threads; thread++)
    yield record(COMM, u32(...threadOf(thread, shape).slice(0, 2)), padded("db"));
}

/** Unless `unusual` says otherwise: two nodes, a thread on each CPU, one process, one mapping, 200,000 samples a second. */
export function writePerfData(file, total, pages, unusual = {}) {
  const { nodes = 2, processes = 1 } = unusual;
  const threads = Math.max(nodes * CPUS_PER_NODE, processes);
  const shape = { total, pages, nodes, processes, threads, mappings: 1, seconds: total / 2e5, ...unusual };
  const out = openSync(file, "w");
  let offset = HEADER_BYTES;
  const write = (bytes) => {
    offset += writeSync(out, bytes, 0, bytes.length, offset);
  };
  write(Buffer.concat([u32(4, ATTR_BYTES), u64(0x1cd, PERIOD, SAMPLE_TYPE)], ATTR_BYTES + 16));
  const dataOffset = offset;
  write(Buffer.concat([...introductions(shape)]));
  for (let first = 0; first < total; first += ROUND_SAMPLES) {
    write(samples(first, Math.min(ROUND_SAMPLES, total - first), shape));
    write(record(FINISHED_ROUND));
  }
  const [dataBytes, sections] = [offset - dataOffset, features(nodes)];
  let next = offset + 16 * sections.length;
  for (const section of sections) {
    write(u64(next, section.length));
    next += section.length;
  }
  sections.forEach(write);
  const present = 2 ** NRCPUS + 2 ** NUMA_TOPOLOGY + 2 ** MEM_TOPOLOGY;
  const places = u64(
    HEADER_BYTES,
    ATTR_BYTES + 16,
    HEADER_BYTES,
    ATTR_BYTES + 16,
    dataOffset,
    dataBytes,
    0,
    0,
    present,
  );
  writeSync(out, Buffer.concat([Buffer.from("PERFILE2"), places], HEADER_BYTES), 0, HEADER_BYTES, 0);
  closeSync(out);
}
