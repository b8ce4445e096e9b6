// The speeds of a node or a link, and where each comes from.
import type { LinkView, MachineView, NodeView, Origin } from "../../engine/generated";
import { quantity } from "../../ui/format";
import { Term } from "../../ui/Term";

const ORIGINS: Record<Origin, [word: string, meaning: string]> = {
  measured: ["measured", "Measured on this host"],
  given: ["given", "Written in the machine’s description"],
  inferred: ["inferred", "Worked out from a trace or a measurement"],
  "looked-up": ["looked up", "Published for this family of CPUs"],
  assumed: ["assumed", "A typical value, with no source for this host"],
};

export function Speeds({ machine, part }: { machine: MachineView; part: NodeView | LinkView }) {
  if (!part.origins) return null;
  const isLink = "from" in part;
  const constants = (machine.constants ?? []).filter(({ key }) => key.startsWith("interconnect.") === isLink);
  const rows: [string, string, Origin][] = [
    [isLink ? "Capacity" : "Peak bandwidth", quantity(part.bandwidth_gbps, "GB/s"), part.origins.bandwidth],
    [isLink ? "Added latency" : "Idle latency", quantity(part.latency_ns, "ns"), part.origins.latency],
    ...constants.map(({ label, most, unit, origin }): [string, string, Origin] => [
      label,
      quantity(most, unit),
      origin,
    ]),
  ];
  return (
    <>
      <h3>Speeds</h3>
      {machine.cpu && <p className="muted small">{machine.cpu}</p>}
      <table className="speed-origins" aria-label="Speeds">
        <tbody>
          {rows.map(([label, value, origin]) => (
            <tr key={label}>
              <th scope="row">{label}</th>
              <td>{value}</td>
              <td>
                <Term meaning={ORIGINS[origin][1]}>{ORIGINS[origin][0]}</Term>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
