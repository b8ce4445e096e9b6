// What `numalab live --json` printed: a tick on each line, and the host on the first.
import type { Host, Tick } from "../engine/generated";

const VERSION = 1;
const MOST_BYTES = 128 * 2 ** 20;

const isList = (value: unknown, test: (item: Record<string, unknown>) => boolean) =>
  Array.isArray(value) && value.every((item) => typeof item === "object" && item !== null && test(item));

function isTick(tick: Tick | undefined, host: Host): tick is Tick {
  const isTenant = (tenant: Record<string, unknown>) =>
    typeof tenant.name === "string" && Boolean(tenant.threads_by_node && tenant.cpu_pct_by_node);
  return Boolean(
    tick &&
      tick.from_s >= 0 &&
      tick.from_s < tick.time_s &&
      tick.time_s < 1e11 &&
      tick.balancing &&
      tick.overhead &&
      Array.isArray(tick.notes) &&
      isList(tick.nodes, (node) => Boolean(node.events_per_s)) &&
      tick.nodes.length === host.machine.nodes.length &&
      isList(tick.sockets, (socket) => Array.isArray(socket.nodes)) &&
      isList(tick.findings, (finding) => Array.isArray(finding.recipes)) &&
      isList([tick.tenants, tick.process ?? []].flat(), isTenant),
  );
}

/** The first release wrote no verdict, and a recipe for Docker whose undo deletes the container. That one is dropped. */
function migrated(tick: Tick): Tick {
  if (tick.verdict !== undefined) return tick;
  const findings = tick.findings.map((finding) => ({
    ...finding,
    recipes: finding.recipes.filter(({ launcher }) => launcher !== "container"),
  }));
  return { ...tick, findings, verdict: null };
}

function parsed(line: string): (Tick & { host?: Host }) | undefined {
  try {
    return JSON.parse(line) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Several runs appended to one file play as one, with gaps between them. */
export function parseTicks(text: string): { host: Host; ticks: Tick[]; warnings: string[] } {
  const lines = [...text.split("\n").entries()].filter(([, line]) => line.trim());
  const read = lines.map(([at, line]) => ({ line: at + 1, tick: parsed(line) }));
  const host = read.find(({ tick }) => tick?.host)?.tick?.host;
  if (!host)
    throw new Error("The line that describes the host is missing. `numalab live --json` prints it first.");
  if (host.version !== VERSION)
    throw new Error(
      `This recording is of version ${host.version}, and this numalab reads version ${VERSION}.`,
    );
  if (
    !isList(host.machine?.nodes, () => true) ||
    !isList(host.machine.links, () => true) ||
    !Array.isArray(host.sources)
  )
    throw new Error("The description of the host is damaged.");
  const ticks = read
    .flatMap(({ tick }) => (isTick(tick, host) ? [migrated(tick)] : []))
    .sort((a, b) => a.time_s - b.time_s);
  if (ticks.length === 0)
    throw new Error("The file has no complete reading. Record again with `numalab live --json`.");
  const damaged = read.filter(({ tick }) => !isTick(tick, host));
  const warning = `Lines left out as cut off or damaged: ${damaged.length}, from line ${damaged[0]?.line} on.`;
  return { host, ticks, warnings: damaged.length > 0 ? [warning] : [] };
}

export async function readTicks(blob: Blob) {
  if (blob.size > MOST_BYTES)
    throw new Error(
      "A recording of a host can be at most 128 MiB. Keep its first line and a part of the rest, or record with a longer `--interval`.",
    );
  return parseTicks(await blob.text());
}
