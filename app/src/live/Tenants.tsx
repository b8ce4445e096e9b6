// The largest processes and groups, those with the most remote memory first.
import { sum } from "d3";
import type { Host, Tenant, Tick } from "../engine/generated";
import { nodeColour } from "../theme/palette";
import { Panel, Scrolled } from "../traces/Panel";
import { DataTable } from "../ui/DataTable";
import { bytes, known, percent, UNKNOWN } from "../ui/format";
import { tell } from "./following";
import { MEANINGS } from "./meanings";
import { monitorOf, useAgedTo, useLive } from "./store";
import { age, kindOf } from "./wording";

/** A share is named, as well as coloured, from here on. */
const NAMED_SHARE = 0.2;

/** How something is shared out over the nodes. */
export function Spread({
  host,
  amounts,
  why,
}: {
  host: Host;
  amounts: Partial<Record<number, number>> | null;
  why?: string | null;
}) {
  const all = sum(Object.values(amounts ?? {}));
  if (!amounts || all === 0)
    return (
      <span className="muted" title={why ?? undefined}>
        {UNKNOWN}
      </span>
    );
  const parts = host.machine.nodes
    .map(({ id }, node) => ({ id, node, share: (amounts[id] ?? 0) / all }))
    .filter(({ share }) => share >= 0.005);
  const label = parts.map(({ id, share }) => `${percent(100 * share)} on node ${id}`).join(", ");
  return (
    <span className="by-node" role="img" aria-label={label} title={label}>
      {parts.map(({ id, node, share }) => (
        <span key={id} style={{ flexGrow: share, color: nodeColour(node) }}>
          <span>{share >= 3 * NAMED_SHARE ? `node ${id}` : share >= NAMED_SHARE && id}</span>
        </span>
      ))}
    </span>
  );
}

export const whereItRuns = ({ cpu_pct, cpu_pct_by_node, threads_by_node }: Tenant) =>
  cpu_pct ? cpu_pct_by_node : threads_by_node;

export function Tenants({ host, tick, marked }: { host: Host; tick: Tick; marked: Tenant | undefined }) {
  const isLive = useLive((live) => monitorOf(live) !== undefined);
  const now = useAgedTo(tick);
  const choose = ({ kind, pid, cgroup }: Tenant) =>
    kind === "process" ? tell({ kind: "watch", pid }) : useLive.setState({ group: cgroup });
  const keyOf = ({ kind, pid, cgroup }: Tenant) => (kind === "process" ? pid : cgroup);
  const freshest = (tenant: Tenant) =>
    tick.process && keyOf(tenant) === tick.process.pid ? tick.process : tenant;
  const name = (tenant: Tenant) => (
    <button
      type="button"
      className="clipped"
      title={[tenant.name, kindOf(tenant), tenant.cgroup].filter(Boolean).join(", ")}
      aria-pressed={marked && keyOf(marked) === keyOf(tenant)}
      disabled={tenant.kind === "process" && !isLive}
      onClick={() => choose(tenant)}
    >
      {tenant.name.replace(/\.service$/, "")} <span className="muted">{kindOf(tenant)}</span>
    </button>
  );
  const ages = ({ threads_read_s, memory_read_s }: Tenant) =>
    [threads_read_s, memory_read_s]
      .filter(known)
      .map((time) => age(now - time))
      .join(", ");
  const foot = "Remote is inferred from where the threads run and where the memory is. The rest is measured.";
  return (
    <Panel title="Largest processes and groups" area="tenants" foot={foot}>
      <Scrolled>
        <DataTable
          className="numbers"
          rows={tick.tenants.map(freshest)}
          keyOf={keyOf}
          columns={[
            { head: "Name", className: "left", cell: name },
            {
              head: "Remote",
              meaning: MEANINGS.remoteMemory,
              cell: ({ far_bytes }) => (far_bytes === 0 ? "none" : bytes(far_bytes)),
            },
            { head: "CPU", meaning: MEANINGS.cpu, cell: ({ cpu_pct }) => percent(cpu_pct) },
            {
              head: "Runs on",
              meaning: MEANINGS.runsOn,
              className: "left",
              cell: (tenant) => <Spread host={host} amounts={whereItRuns(tenant)} />,
            },
            { head: "Memory", cell: (tenant) => bytes(tenant.bytes) },
            {
              head: "Memory on",
              meaning: MEANINGS.memoryOn,
              className: "left",
              cell: (tenant) => <Spread host={host} amounts={tenant.bytes_by_node} why={tenant.unread} />,
            },
            { head: "Age", meaning: MEANINGS.age, cell: ages, attributes: () => ({ className: "muted" }) },
          ]}
        />
      </Scrolled>
    </Panel>
  );
}
