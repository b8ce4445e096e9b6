// One VM under every mapper on stage, and what can be done to it.
import type { SeatView, VmView } from "../../../engine/generated";
import { useCloseUp } from "../../../state/closeUps";
import { useEnded } from "../../../state/ended";
import { saveText } from "../../../state/files";
import { machineOf } from "../../../state/session";
import { select } from "../../../state/view";
import { Button } from "../../../ui/Button";
import { bytes, capitalised, duration, number, percent, plural, quantity } from "../../../ui/format";
import { GLOSSARY } from "../../../ui/glossary";
import { Select } from "../../../ui/Select";
import { Glossed } from "../../../ui/Term";
import { Across, type Line, type Moment } from "../../../workbench/inspector/Across";
import type { PaneProps } from "../../../workbench/lab";
import { moveVm, removeVm } from "../edits";
import { ClassMark } from "../marks";
import { coreNodes, idRanges, nodeOptions, ofSolo, vmsOf } from "../vms";

interface Props extends PaneProps {
  vm: number;
  view: VmView;
}

const MEANINGS = {
  "Speed vs alone": "How fast it runs, as a share of its speed when it has the whole machine to itself.",
  "Share of its cores": "Below 100%, its vCPUs take turns on their cores with other vCPUs.",
  IPC: GLOSSARY.ipc,
  "Cache misses": "How often it goes past the last-level cache to memory, per 1,000 instructions.",
  Latency: GLOSSARY.latency,
  Servers: "How many servers it is spread over.",
  "Slowdown seen": "How much worse than alone it does, by the counters that the mapper watches.",
};

function linesOf(vm: number): Line[] {
  const absence = ({ run, detail }: Moment) => {
    const { arrives_s = 0, refusal } = vmsOf(run)[vm] ?? {};
    return (detail?.time_s ?? 0) <= arrives_s ? "not yet" : refusal ? "refused" : "gone";
  };
  const line = (
    label: keyof typeof MEANINGS,
    read: (seat: SeatView) => string,
    absent = (_: Moment) => "–",
  ): Line => ({
    label,
    meaning: MEANINGS[label],
    read: (at) => {
      const seat = at.detail?.vm?.vms[vm];
      return seat ? read(seat) : absent(at);
    },
  });
  return [
    line("Speed vs alone", ({ performance }) => ofSolo(performance.relative), absence),
    line("Share of its cores", ({ performance }) => ofSolo(performance.overbooking)),
    line("IPC", ({ performance }) => performance.ipc.toFixed(2)),
    line("Cache misses", ({ performance }) => number(performance.mpki)),
    line("Latency", ({ performance }) => quantity(performance.latency_ns, "ns")),
    line("Servers", ({ servers }) => String(servers)),
    line("Slowdown seen", ({ deviation_pct }) =>
      deviation_pct === null ? "–" : percent(Math.max(0, deviation_pct)),
    ),
  ];
}

function Seat({ picture, lane, view, seat }: Omit<Props, "vm"> & { seat: SeatView }) {
  const machine = machineOf(picture.scenario);
  const nodeOf = coreNodes(machine);
  const ids = (nodes: (number | undefined)[]) => {
    const all = machine.nodes.filter((_, node) => nodes.includes(node)).map(({ id }) => id);
    return `${all.length === 1 ? "node" : "nodes"} ${idRanges(all)}`;
  };
  return (
    <>
      <p className="small">
        Under {lane.variant.label}, its vCPUs are on {ids(seat.cores.map((core) => nodeOf[core]))} and its
        memory on {ids(seat.memory.map(([node]) => node))}.
        {seat.moving_bytes > 0 && ` ${bytes(seat.moving_bytes)} are still to be copied.`}
      </p>
      <Select
        label="Pin it to a node"
        value=""
        disabled={useEnded(lane)}
        onChange={(id) => moveVm(picture, lane, view.name, Number(id))}
        options={nodeOptions(
          "Pin it to a node…",
          machine.nodes.filter(({ cpu_count }) => cpu_count > 0),
        )}
      />
      <details>
        <summary>For libvirt</summary>
        <textarea
          className="field libvirt"
          aria-label="Domain elements"
          readOnly
          rows={9}
          value={seat.libvirt}
        />
        <Button onClick={() => saveText(view.name, "xml", "application/xml", seat.libvirt)}>
          Save as XML
        </Button>
      </details>
    </>
  );
}

export function VmDetails({ picture, lane, vm, view }: Props) {
  const seat = useCloseUp(lane.run)?.vm?.vms[vm];
  const hasRun = picture.lanes.some(({ run }) => vmsOf(run)[vm]?.performance);
  const facts = [
    `${view.application}, a ${capitalised(view.class)}${view.sensitive ? " that needs local memory" : ""}`,
    `${plural(view.vcpus, "vCPU")}, ${bytes(view.memory_bytes)}`,
    `from ${duration(view.arrives_s)}${view.leaves_s === null ? "" : ` to ${duration(view.leaves_s)}`}`,
    ...(view.solo_ipc === null
      ? []
      : [
          `alone: IPC ${view.solo_ipc.toFixed(2)}, ${number(view.solo_mpki)} cache misses per 1,000 instructions`,
        ]),
  ];
  const remove = () => {
    removeVm(picture, view.name, hasRun);
    select(undefined);
  };
  return (
    <>
      <p className="muted small">
        <ClassMark kind={view.class} vm={vm} /> <Glossed text={facts.join(" · ")} />
      </p>
      {picture.lanes.map(({ index, variant, run }) => {
        const refusal = vmsOf(run)[vm]?.refusal;
        return (
          refusal && (
            <p key={index} className="caution small" role="note">
              {variant.label} refuses it. {refusal}
            </p>
          )
        );
      })}
      <Across picture={picture} lines={linesOf(vm)} />
      {seat && <Seat picture={picture} lane={lane} view={view} seat={seat} />}
      <Button onClick={remove}>Remove this VM</Button>
    </>
  );
}
