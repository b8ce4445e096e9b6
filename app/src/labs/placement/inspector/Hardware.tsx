// Details of a node, or of the traffic between two nodes.

import { sum } from "d3";
import { useCloseUps } from "../../../state/closeUps";
import { itemAt } from "../../../state/items";
import type { Selection } from "../../../state/selection";
import { type Lane, machineOf, type Picture } from "../../../state/session";
import { bytes, percent, plural, quantity, shortCount } from "../../../ui/format";
import { Across, type Line, type Moment } from "../../../workbench/inspector/Across";
import { GoTo } from "../../../workbench/inspector/GoTo";
import { Capacity, LinksOf, queueLines } from "../../../workbench/inspector/Hardware";
import { matrixOf } from "../moment";

const asked = ({ faults }: Picture) => (faults ? "faults so far" : "requests");

function Threads({ lane, node }: { lane: Lane; node: number }) {
  // Rendered again only when a thread moves.
  useCloseUps((details) => details[lane.run.id]?.placement?.threads.map((thread) => thread.node).join());
  const threads = useCloseUps.getState()[lane.run.id]?.placement?.threads ?? [];
  const choices = threads.flatMap(({ name, node: at }, thread): [string, Selection][] =>
    at === node ? [[name, { kind: "thread", thread }]] : [],
  );
  return <GoTo label="Threads" choices={choices} />;
}

export function NodeDetails({ picture, lane, node }: { picture: Picture; lane: Lane; node: number }) {
  const machine = machineOf(picture.scenario);
  const view = itemAt(machine.nodes, node);
  const read = ({ run, frame }: Moment, field: string) => run.node(node, field)(frame);
  const timed = !picture.faults && view.memory_bytes > 0;
  const facts = [
    `Socket ${view.socket}`,
    view.cpu_count > 0 ? `${plural(view.cpu_count, "CPU")} (${view.cpu_list})` : "no CPUs",
    view.memory_bytes > 0 ? bytes(view.memory_bytes) : "no memory",
    ...(timed ? [`${quantity(view.latency_ns, "ns")} when idle`] : []),
  ];
  const lines: Line[] = [
    { label: `Share of ${asked(picture)}`, read: (at) => percent(read(at, "share_pct")) },
    ...queueLines(picture, read),
    { label: "Memory used", read: (at) => bytes(read(at, "memory_bytes")) },
  ];
  return (
    <>
      <p className="muted small">{facts.join(" · ")}</p>
      <Across picture={picture} lines={lines} />
      <Threads lane={lane} node={node} />
      <LinksOf machine={machine} node={node} />
      {timed && <Capacity machine={machine} part={view} />}
    </>
  );
}

export function PairDetails({ picture, from, to }: { picture: Picture; from: number; to: number }) {
  const { nodes, distances } = machineOf(picture.scenario);
  const rate = ({ detail }: Moment) => (detail && matrixOf(detail)[from * nodes.length + to]) ?? Number.NaN;
  const total = ({ detail }: Moment) => (detail ? sum(matrixOf(detail)) : Number.NaN);
  const lines: Line[] = [
    { label: picture.faults ? "Faults/s so far" : "Requests/s", read: (at) => shortCount(rate(at)) },
    { label: `Share of ${asked(picture)}`, read: (at) => percent((100 * rate(at)) / total(at)) },
  ];
  return (
    <>
      <p className="muted small">
        {from === to ? "Local" : "Remote"} · distance {distances[from]?.[to]}
      </p>
      <Across picture={picture} lines={lines} />
    </>
  );
}
