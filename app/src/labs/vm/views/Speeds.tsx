// Each VM against its solo run, and where the rest of its speed went.
import { TableBehind } from "../../../charts/TableBehind";
import type { VmPerformance } from "../../../engine/generated";
import { Legend } from "../../../stage/Key";
import { useCloseUp } from "../../../state/closeUps";
import { useEnded } from "../../../state/ended";
import type { PaneViewProps } from "../../../workbench/lab";
import { Body, Sheet } from "../../../workbench/sheet/Sheet";
import { ClassKey } from "../machine/MachineKey";
import { ofSolo, vmsOf } from "../vms";
import { stretch, VmRows } from "./VmRows";

const PARTS = {
  kept: "Speed",
  interference: "Lost to interference",
  distance: "distance",
  overbooking: "overbooking",
};

function Split({ performance: { relative, overbooking, distance } }: { performance: VmPerformance }) {
  const afterDistance = Math.max(relative, overbooking * distance);
  const afterOverbooking = Math.max(afterDistance, overbooking);
  const ends = [0, relative, afterDistance, afterOverbooking, 1];
  return Object.keys(PARTS).map((part, i) => (
    <i key={part} className={`vm-${part}`} style={stretch(ends[i] ?? 0, ends[i + 1] ?? 0)} />
  ));
}

export function Speeds({ lane }: PaneViewProps) {
  const [ended, detail] = [useEnded(lane), useCloseUp(lane.run)];
  const vms = vmsOf(lane.run).map((view, vm) => ({
    ...view,
    performance: ended ? view.performance : detail?.vm?.vms[vm]?.performance,
  }));
  const rows = vms.map(({ performance, refusal, arrives_s, ...vm }) => ({
    ...vm,
    track: performance ? (
      <Split performance={performance} />
    ) : (
      (detail?.time_s ?? 0) > arrives_s && (refusal ? "refused" : "gone")
    ),
    figure: performance ? ofSolo(performance.relative) : "",
  }));
  const table = () => [
    {
      title: ended ? "VMs over their whole lives" : "VMs at the playhead",
      head: [
        "VM",
        "Speed vs alone",
        "Left after overbooking",
        "Left after distance",
        "Left after interference",
        "IPC",
        "Cache misses per 1,000 instructions",
      ],
      rows: vms.map(({ name, performance: own }) => [
        name,
        own?.relative,
        own?.overbooking,
        own?.distance,
        own?.interference,
        own?.ipc,
        own?.mpki,
      ]),
    },
  ];
  return (
    <Sheet>
      <TableBehind make={table} />
      <Body>{() => <VmRows lane={lane} rows={rows} />}</Body>
      <Legend items={Object.entries(PARTS).map(([part, name]) => ({ name, look: `vm-${part}` }))} />
    </Sheet>
  );
}

export function SpeedsKey() {
  return (
    <>
      <p>
        A full bar is the VM’s mean speed alone on the machine. Random changes in its own load count as
        interference, and may be a gain or a loss. At the end of the run, the bars cover its whole life.
      </p>
      <ClassKey />
    </>
  );
}
