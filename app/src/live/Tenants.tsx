// The largest processes and groups, those with the most remote memory first.
import { sum } from "d3";
import type { Host, Tenant, Tick } from "../engine/generated";
import { nodeColour } from "../theme/palette";
import { Panel } from "../traces/Panel";
import { bytes, percent, UNKNOWN } from "../ui/format";
import { Term } from "../ui/Term";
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
  const foot = "Remote is inferred from where the threads run and where the memory is. The rest is measured.";
  return (
    <Panel title="Largest processes and groups" area="tenants" foot={foot}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it. */}
      <div className="scrolled" tabIndex={0}>
        <table className="numbers">
          <thead>
            <tr>
              <th className="left">Name</th>
              <th>
                <Term meaning={MEANINGS.remoteMemory}>Remote</Term>
              </th>
              <th>
                <Term meaning={MEANINGS.cpu}>CPU</Term>
              </th>
              <th className="left">
                <Term meaning={MEANINGS.runsOn}>Runs on</Term>
              </th>
              <th>Memory</th>
              <th className="left">
                <Term meaning={MEANINGS.memoryOn}>Memory on</Term>
              </th>
              <th>
                <Term meaning={MEANINGS.age}>Age</Term>
              </th>
            </tr>
          </thead>
          <tbody>
            {tick.tenants.map(freshest).map((tenant) => (
              <tr key={keyOf(tenant)}>
                <th scope="row">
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
                </th>
                <td>{tenant.far_bytes === 0 ? "none" : bytes(tenant.far_bytes)}</td>
                <td>{percent(tenant.cpu_pct)}</td>
                <td className="left">
                  <Spread host={host} amounts={whereItRuns(tenant)} />
                </td>
                <td>{bytes(tenant.bytes)}</td>
                <td className="left">
                  <Spread host={host} amounts={tenant.bytes_by_node} why={tenant.unread} />
                </td>
                <td className="muted">
                  {[tenant.threads_read_s, tenant.memory_read_s ?? []]
                    .flat()
                    .map((time) => age(now - time))
                    .join(", ")}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}
