import { expect, test } from "vitest";
import { fetchRange } from "./prometheus";

const GROUP = { cgroup: "/db.service", kind: "service", name: "db.service" };
const EXPORTED = [
  ["host_info", { hostname: "db1", kernel: "6.1.0", guest: "false" }, 1],
  ["balancing_mode", {}, 1],
  ["link_info", { from: "0", to: "1" }, 1],
  ["node_cpus", { node: "0", socket: "0" }, 16],
  ["node_cpus", { node: "1", socket: "1" }, 16],
  ["node_memory_bytes", { node: "1" }, 64],
  ["group_memory_bytes", { ...GROUP, node: "1" }, 5],
  ["hint_faults_total", {}, 7],
  ["socket_read_bytes_total", { socket: "1" }, 9],
] as const;

/** Answers as a Prometheus that scrapes the exporter once for each set of target labels. */
function played(...targets: Record<string, string>[]) {
  const get = async (url: string): Promise<[number, string]> => {
    const counter = /rate\(numalab_(\w+)/.exec(new URL(url).searchParams.get("query") ?? "")?.[1];
    const series = EXPORTED.filter(([name]) => (counter ? name === counter : !name.endsWith("_total")));
    const result = targets.flatMap((target) =>
      series.map(([name, own, value]) => {
        const renamed = Object.entries(own).map(([key, text]) => [
          key in target ? `exported_${key}` : key,
          text,
        ]);
        const named = counter ? {} : { __name__: `numalab_${name}` };
        return {
          metric: { ...named, ...target, ...Object.fromEntries(renamed) },
          values: [[60, `${value}`]],
        };
      }),
    );
    return [200, JSON.stringify({ status: "success", data: { result } })];
  };
  return fetchRange(get, { server: "http://prometheus.test", from: 0, to: 60 }, "db1:9100");
}

test("a range has the exporter's nodes, sockets and groups", async () => {
  const { host, ticks } = await played({ job: "numalab" });
  expect(host.machine.nodes.map(({ id }) => id)).toEqual([0, 1]);
  expect(ticks).toMatchObject([
    {
      nodes: [{ memory_bytes: null }, { memory_bytes: 64 }],
      balancing: { mode: 1, hint_faults_per_s: 7 },
      sockets: [{ id: 1, read_bytes_per_s: 9 }],
      tenants: [{ name: "db.service", bytes: 5 }],
    },
  ]);
});

test("a target's own labels change nothing", async () => {
  const clashing = { node: "worker-7", socket: "b", name: "web", kind: "Pod", hostname: "proxy", to: "x" };
  expect(await played({ job: "numalab", ...clashing })).toEqual(await played({ job: "numalab" }));
});

test("a host that two jobs scrape counts once", async () => {
  expect(await played({ job: "a" }, { job: "b", node: "worker-7" })).toEqual(await played({ job: "a" }));
});
