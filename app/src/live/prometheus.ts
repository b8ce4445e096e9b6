// A host's time range from Prometheus, put in the shape of ticks. Prometheus works out the rates.
import { group, rollup } from "d3";
import type { Host, Tenant, TenantKind, Tick } from "../engine/generated";

const MOST_TICKS = 600;
const GAUGES = "host_info|link_info|balancing_mode|node_cpus|node_.+_bytes|group_.+";
const RATES = {
  allocations: "node_allocations",
  misses: "node_allocation_misses",
  promotions: "node_promoted_pages",
  demotions: "node_demoted_pages",
  faults: "hint_faults",
  localFaults: "local_hint_faults",
  migrated: "migrated_pages",
  busy: "node_cpu_busy_seconds",
  idle: "node_cpu_idle_seconds",
  read: "socket_read_bytes",
  written: "socket_written_bytes",
  sent: "socket_sent_bytes",
};
/** The labels that the exporter writes, by the start of a metric's name. The first that matches applies. */
const OWN_LABELS: [string, string[]][] = [
  ["host_info", ["hostname", "kernel", "guest"]],
  ["link_info", ["from", "to"]],
  ["node_cpus", ["node", "socket"]],
  ["node_", ["node"]],
  ["socket_", ["socket"]],
  ["group_far_bytes", ["cgroup", "kind", "name"]],
  ["group_", ["cgroup", "kind", "name", "node"]],
];
const SET_UP = "Run `numalab serve --metrics` on the host, and add it to Prometheus's `scrape_configs`.";

type Labels = Record<string, string>;

interface Point {
  name: string;
  labels: Labels;
  time: number;
  value: number;
}

export interface Range {
  server: string;
  from: number;
  to: number;
}

/** Gives the status and the body. */
export type Get = (url: string) => Promise<[number, string]>;

export const browserGet: Get = async (url) => {
  const response = await fetch(url, { signal: AbortSignal.timeout(30_000) });
  return [response.status, await response.text()];
};

async function call<T>(get: Get, { server, from, to }: Range, route: string, fields: Labels): Promise<T> {
  if (!/^https?:\/\/[^/]/.test(server)) throw new Error("The address must start with http:// or https://.");
  if (/^https?:\/\/[^/]*@/.test(server))
    throw new Error(
      "The address cannot hold a name and password. Reach the server through an ssh tunnel instead.",
    );
  if (!(from < to)) throw new Error("The range must end after it starts.");
  const query = new URLSearchParams({ ...fields, start: String(from), end: String(to) });
  const [status, body] = await get(`${server.replace(/\/+$/, "")}/api/v1/${route}?${query}`).catch(() => {
    throw new Error(
      `${server} does not answer, or refuses requests from this page. Check the address, and Prometheus's \`--web.cors.origin\` option.`,
    );
  });
  let reply: { status?: string; error?: string; data: T } | null = null;
  try {
    reply = JSON.parse(body);
  } catch {
    // A proxy's page, most likely; the status says more than it would.
  }
  if (reply?.status === "success") return reply.data;
  throw new Error(
    reply?.error
      ? `Prometheus refused the query: ${reply.error}`
      : `${server} answered with status ${status}, and does not look like Prometheus. Check the address.`,
  );
}

export async function listHosts(get: Get, range: Range): Promise<string[]> {
  const hosts = await call<string[] | null>(get, range, "label/instance/values", {
    "match[]": "numalab_host_info",
  });
  if (!hosts?.length) throw new Error(`Prometheus has no numalab metrics in this range. ${SET_UP}`);
  return hosts;
}

/** Prometheus adds the target's labels to every series, and renames one that clashes to `exported_` and its name. */
function ownLabels(metric: string, stored: Labels): Labels {
  const keys = OWN_LABELS.find(([start]) => metric.startsWith(start))?.[1] ?? [];
  return Object.fromEntries(keys.map((key) => [key, stored[`exported_${key}`] ?? stored[key] ?? ""]));
}

/** A host that two jobs scrape has every series twice. */
function distinct(points: Point[]): Point[] {
  return [...new Map(points.map((point) => [JSON.stringify([point.name, point.labels]), point])).values()];
}

export async function fetchRange(
  get: Get,
  range: Range,
  instance: string,
): Promise<{ host: Host; ticks: Tick[] }> {
  const step = Math.ceil((range.to - range.from) / MOST_TICKS);
  // JSON's escapes are also PromQL's, so a name stays a name.
  const own = `instance=${JSON.stringify(instance)}`;
  const points = async (query: string, [name, counter]: string[] = []): Promise<Point[]> => {
    type Matrix = { result: { metric: Labels; values: [number, string][] }[] };
    const { result } = await call<Matrix>(get, range, "query_range", { query, step: String(step) });
    return result.flatMap(({ metric: stored, values }) => {
      // A rate has lost its metric's name.
      const metric = counter ?? stored.__name__?.replace("numalab_", "") ?? "";
      const labels = ownLabels(metric, stored);
      return values.map(([time, value]) => ({ name: name ?? metric, labels, time, value: Number(value) }));
    });
  };
  // The last two scrapes give the finest rate, whatever the interval; a longer step needs all of its own.
  const rate = (metric: string) => (step > 120 ? `rate(${metric}[${step}s])` : `irate(${metric}[5m])`);
  const all = await Promise.all([
    points(`{__name__=~"numalab_(${GAUGES})",${own}}`),
    ...Object.entries(RATES).map((names) => points(rate(`numalab_${names[1]}_total{${own}}`), names)),
  ]);
  const moments = [...rollup(all.flat(), distinct, ({ time }) => time)].sort(([a], [b]) => a - b);
  const scraped = moments.filter(([, points]) => points.some(({ name }) => name === "node_cpus"));
  const last = scraped.at(-1);
  if (!last)
    throw new Error(
      `Prometheus has no data for ${instance} in this range. It may not have been scraped then.`,
    );
  const host = hostOf(last[1], step);
  return {
    host,
    ticks: scraped.map(([time, points], at) => ({ ...tickOf(host, points, time), sequence: at + 1 })),
  };
}

function hostOf(points: Point[], step: number): Host {
  const named = group(points, ({ name }) => name);
  const info = named.get("host_info")?.[0]?.labels ?? {};
  const speeds = { latency_ns: Number.NaN, bandwidth_gbps: Number.NaN, bandwidth_key: "" };
  const nodes = (named.get("node_cpus") ?? [])
    .map(({ labels, value }) => ({
      ...speeds,
      id: Number(labels.node),
      socket: Number(labels.socket),
      server: 0,
      cpu_count: value,
      cpu_list: "",
      memory_bytes: Number.NaN,
      slow_tier: value === 0,
    }))
    .sort((a, b) => a.id - b.id);
  const index = (id?: string) => nodes.findIndex((node) => node.id === Number(id));
  const links = (named.get("link_info") ?? []).map(({ labels }) => ({
    ...speeds,
    from: index(labels.from),
    to: index(labels.to),
  }));
  const name = info.hostname ?? "";
  const machine = { name, clock_ghz: Number.NaN, nodes, links, links_inferred: true, distances: [] };
  return {
    version: 1,
    name,
    kernel: info.kernel ?? "",
    is_guest: info.guest === "true",
    interval_s: step,
    machine,
    sources: [],
  };
}

function tickOf({ machine, interval_s }: Host, points: Point[], time_s: number): Omit<Tick, "sequence"> {
  const values = new Map(
    points.map(({ name, labels, value }) => [`${name} ${labels.node ?? labels.socket ?? ""}`, value]),
  );
  const read = (name: string, place: number | "" = "") => values.get(`${name} ${place}`) ?? null;
  const both = (a: number | null, b: number | null, join: (a: number, b: number) => number) =>
    a === null || b === null ? null : join(a, b);
  const metered = [
    ...new Set(
      points
        .filter(({ name }) => name === "read" || name === "sent")
        .map(({ labels }) => Number(labels.socket)),
    ),
  ];
  const groups = group(
    points.filter(({ name }) => name.startsWith("group_")),
    ({ labels }) => labels.cgroup,
  );
  return {
    from_s: time_s - interval_s,
    time_s,
    nodes: machine.nodes.map(({ id }) => ({
      id,
      memory_bytes: read("node_memory_bytes", id),
      memory_used_bytes: read("node_memory_used_bytes", id),
      file_bytes: read("node_file_bytes", id),
      hugetlb_bytes: read("node_hugetlb_bytes", id),
      hugetlb_free_bytes: null,
      cpu_pct: both(read("busy", id), read("idle", id), (busy, idle) => (100 * busy) / (busy + idle)),
      allocations_per_s: read("allocations", id),
      misses_per_s: read("misses", id),
      promotions_per_s: read("promotions", id),
      demotions_per_s: read("demotions", id),
      events_per_s: {},
    })),
    balancing: {
      mode: read("balancing_mode"),
      hint_faults_per_s: read("faults"),
      remote_hint_faults_per_s: both(read("faults"), read("localFaults"), (all, local) =>
        Math.max(0, all - local),
      ),
      migrated_pages_per_s: read("migrated"),
    },
    sockets: metered.map((id) => ({
      id,
      nodes: [],
      read_bytes_per_s: read("read", id),
      written_bytes_per_s: read("written", id),
      sent_bytes_per_s: read("sent", id),
    })),
    process: null,
    tenants: [...groups.values()]
      .map((own) => tenantOf(own, time_s))
      .sort((a, b) => (b.far_bytes ?? 0) - (a.far_bytes ?? 0) || b.bytes - a.bytes),
    findings: [],
    verdict: null,
    notes: [],
    overhead: { cpu_pct: null, memory_bytes: null },
  };
}

function tenantOf(points: Point[], time_s: number): Tenant {
  const { kind = "cgroup", name = "", cgroup = "" } = points[0]?.labels ?? {};
  const of = (metric: string) => points.filter((point) => point.name === metric);
  const byNode = (metric: string) =>
    Object.fromEntries(of(metric).map(({ labels, value }) => [labels.node, value]));
  const held = of("group_memory_bytes");
  return {
    kind: kind as TenantKind,
    name,
    cgroup,
    pid: 0,
    processes: Number.NaN,
    bytes: held.length > 0 ? held.reduce((sum, { value }) => sum + value, 0) : Number.NaN,
    cpu_pct: null,
    cpu_pct_by_node: {},
    threads_by_node: byNode("group_threads"),
    bytes_by_node: held.length > 0 ? byNode("group_memory_bytes") : null,
    unread: null,
    file_bytes: null,
    hugetlb_bytes: 0,
    far_bytes: of("group_far_bytes")[0]?.value ?? null,
    allowed_cpus: "",
    allowed_nodes: "",
    threads_read_s: time_s,
    memory_read_s: time_s,
  };
}
