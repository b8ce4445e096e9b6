// The controllers and links of a NUMA machine, in any lab that runs on one.
import type { LinkView, MachineView, NodeView } from "../../engine/generated";
import { linkName } from "../../stage/machine/groups";
import { setInAll } from "../../state/actions";
import type { Selection } from "../../state/selection";
import type { Picture } from "../../state/session";
import { select } from "../../state/view";
import { Field } from "../../ui/Field";
import { percent, quantity, shortCount } from "../../ui/format";
import { When } from "../PolicyMenu";
import { Across, type Line, type Moment } from "./Across";
import { GoTo } from "./GoTo";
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

export function Throttle({ part }: { part: NodeView | LinkView }) {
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

export function LinksOf({ machine, node }: { machine: MachineView; node: number }) {
  const links = machine.links.flatMap(({ from, to }, link): [string, Selection][] =>
    from === node || to === node ? [[linkName(machine, link), { kind: "link", link }]] : [],
  );
  return <GoTo label="Links" choices={links} />;
}

export function LinkDetails({ picture, link }: { picture: Picture; link: number }) {
  const { machine } = picture.scenario;
  const view = machine.links[link] as LinkView;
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
      <button type="button" className="link" onClick={() => select({ kind: "link", link: back })}>
        The other direction
      </button>
      {!picture.faults && <Throttle part={view} />}
      {!picture.faults && <Speeds machine={machine} part={view} />}
    </>
  );
}
