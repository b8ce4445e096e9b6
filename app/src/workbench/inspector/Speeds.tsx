// The speeds of a node or a link, and where each comes from.

import { fieldAt } from "../../editor/schema";
import type { LinkView, MachineView, NodeView, Origin } from "../../engine/generated";
import { useSession } from "../../state/session";
import { quantity } from "../../ui/format";
import { Term } from "../../ui/Term";

const ORIGINS: Record<Origin, [word: string, meaning: string]> = {
  measured: ["measured", "Measured on this host"],
  given: ["given", "Written in the machine’s description"],
  inferred: ["inferred", "Worked out from a trace or a measurement"],
  "looked-up": ["looked up", "Published for this family of CPUs"],
  assumed: ["assumed", "A typical value, with no source for this host"],
};

type Row = [label: string, value: string, origin: Origin, meaning: string | undefined];

export function Speeds({ machine, part }: { machine: MachineView; part: NodeView | LinkView }) {
  const schema = useSession((session) => session.picture?.entry.schema);
  if (!part.origins) return null;
  const isLink = "from" in part;
  const constants = (machine.constants ?? []).filter(({ key }) => key.startsWith("interconnect.") === isLink);
  const rows: Row[] = [
    [
      isLink ? "Capacity" : "Peak bandwidth",
      quantity(part.bandwidth_gbps, "GB/s"),
      part.origins.bandwidth,
      "The most that it can carry each second.",
    ],
    [
      isLink ? "Added latency" : "Idle latency",
      quantity(part.latency_ns, "ns"),
      part.origins.latency,
      "The time that it takes when nothing else is waiting.",
    ],
    ...constants.map(
      ({ key, label, most, unit, origin }): Row => [
        label,
        quantity(most, unit),
        origin,
        schema ? fieldAt(schema, `machine.${key}`)?.help : undefined,
      ],
    ),
  ];
  return (
    <>
      <h3>Speeds</h3>
      {machine.cpu && <p className="muted small">{machine.cpu}</p>}
      <table className="speed-origins" aria-label="Speeds">
        <tbody>
          {rows.map(([label, value, origin, meaning]) => (
            <tr key={label}>
              <th scope="row">
                <Term meaning={meaning}>{label}</Term>
              </th>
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
