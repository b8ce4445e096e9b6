// The controllers and links of a NUMA machine, in any lab that runs on one.
import type { ComponentType } from "react";
import type { LinkEnds, LinkView, MachineView, NodeView } from "../../engine/generated";
import { linkName, nodeName } from "../../stage/machine/groups";
import { setInAll } from "../../state/actions";
import { itemAt } from "../../state/items";
import type { Selection } from "../../state/selection";
import { machineOf, type Picture } from "../../state/session";
import { Field } from "../../ui/Field";
import { percent, quantity, shortCount } from "../../ui/format";
import type { Details, PaneProps } from "../lab";
import { When } from "../PolicyMenu";
import { Across, type Line, type Moment } from "./Across";
import { GoToLinks, OtherDirection } from "./GoTo";
import { Speeds } from "./Speeds";

export function queueLines({ faults }: Picture, read: (moment: Moment, field: string) => number): Line[] {
  if (faults) return [];
  return [
    {
      label: "Busy",
      meaning: "The share of its capacity that is in use. Near 100%, queues grow steeply.",
      read: (at) => percent(read(at, "busy_pct")),
    },
    {
      label: "Wait in queue",
      meaning: "How long a request waits here for its turn, on average.",
      read: (at) => quantity(read(at, "wait_ns"), "ns"),
    },
    {
      label: "Bandwidth",
      meaning: "How many bytes it is carrying each second.",
      read: (at) => quantity(read(at, "bandwidth_gbps"), "GB/s"),
    },
  ];
}

function Throttle({ part }: { part: NodeView | LinkView }) {
  const key = part.bandwidth_key;
  if (key === null)
    return (
      <p className="muted small">
        This link is inferred from the distances between nodes, so its capacity cannot be changed.
      </p>
    );
  return (
    <>
      <h3>Change its capacity</h3>
      <When />
      <Field
        key={key}
        label="Capacity"
        unit="GB/s"
        help="Applies to every variant."
        range={{ min: 0.01, max: 10_000 }}
        value={String(Number(part.bandwidth_gbps.toPrecision(4)))}
        onCommit={(text) => setInAll(key, Number(text))}
      />
    </>
  );
}

export const linksAt = (links: LinkEnds[], node: number) =>
  links.flatMap(({ from, to }, link) => (from === node || to === node ? link : []));

export function LinksOf({ machine, node }: { machine: MachineView; node: number }) {
  return <GoToLinks links={linksAt(machine.links, node)} name={(link) => linkName(machine, link)} />;
}

/** A node's or a link's capacity, to change, and where its speeds come from. */
export const Capacity = ({ machine, part }: { machine: MachineView; part: NodeView | LinkView }) => (
  <>
    <Throttle part={part} />
    <Speeds machine={machine} part={part} />
  </>
);

function LinkDetails({ picture, link }: { picture: Picture; link: number }) {
  const machine = machineOf(picture.scenario);
  const view = itemAt(machine.links, link);
  const read = ({ run, frame }: Moment, field: string) => run.link(link, field)(frame);
  const label = picture.faults ? "Remote faults/s" : "Cache lines/s";
  const back = machine.links.findIndex(({ from, to }) => from === view.to && to === view.from);
  return (
    <>
      <p className="muted small">
        {machine.links_inferred ? "Inferred from the node distances" : "From the machine’s description"}
        {!picture.faults && ` · adds ${quantity(view.latency_ns, "ns")} when idle`}
      </p>
      <Across
        picture={picture}
        lines={[{ label, read: (at) => shortCount(read(at, "events_per_s")) }, ...queueLines(picture, read)]}
      />
      <OtherDirection link={back} />
      {!picture.faults && <Capacity machine={machine} part={view} />}
    </>
  );
}

/** The details of a selected link, or of a node as the lab gives them. */
export function hardwareDetails(
  pane: PaneProps,
  selection: Selection | undefined,
  NodeDetails: ComponentType<PaneProps & { node: number }>,
): Details | null {
  const machine = machineOf(pane.picture.scenario);
  if (selection?.kind === "node" && machine.nodes[selection.node])
    return [nodeName(machine, selection.node), <NodeDetails key="node" {...pane} node={selection.node} />];
  if (selection?.kind !== "link" || !machine.links[selection.link]) return null;
  const { link } = selection;
  return [linkName(machine, link), <LinkDetails key="link" picture={pane.picture} link={link} />];
}
