// Details of the client and of one of its threads.
import { range, sum } from "d3";
import type { SliceView } from "../../../engine/generated";
import type { Selection } from "../../../state/selection";
import type { Picture } from "../../../state/session";
import { bytes, count, percent, plural, shortCount } from "../../../ui/format";
import { Across, type Line, type Moment } from "../../../workbench/inspector/Across";
import { GoTo } from "../../../workbench/inspector/GoTo";
import type { PaneProps } from "../../../workbench/lab";
import { CLIENT, useSetup } from "../setup";
import { Links } from "./Network";

/** Totals over the slices that `pick` keeps. */
function sliceLines(pick: (slices: SliceView[]) => SliceView[]): Line[] {
  const line = (label: string, field: "frames" | "used" | "dirty" | "faults"): Line => ({
    label,
    read({ detail }) {
      const slices = pick(detail?.paging?.slices ?? []);
      return count(slices.length > 0 ? sum(slices, (slice) => slice[field]) : null);
    },
  });
  return [
    line("Frames", "frames"),
    line("In use", "used"),
    line("Dirty", "dirty"),
    line("Faults so far", "faults"),
  ];
}

export function ClientDetails({ picture, lane }: PaneProps) {
  const { threads, cores } = useSetup(lane);
  const metric = ({ run, frame }: Moment, key: string) => run.metric(key)(frame);
  const lines: Line[] = [
    ...sliceLines((slices) => slices),
    { label: "Write-backs so far", read: (at) => count(metric(at, "write_backs")) },
    { label: "References that fault", read: (at) => percent(metric(at, "fault_pct")) },
    { label: "Memory used", read: ({ run, frame }) => bytes(run.node(CLIENT, "memory_bytes")(frame)) },
  ];
  const choices = range(threads).map((thread): [string, Selection] => [
    `Thread ${thread}`,
    { kind: "thread", thread },
  ]);
  return (
    <>
      <p className="muted small">
        {plural(threads, "thread")} on {plural(cores, "core")}. Each thread has its own share of the frames.
      </p>
      <Across picture={picture} lines={lines} />
      <GoTo label="Threads" choices={choices} />
      <Links picture={picture} node={CLIENT} />
    </>
  );
}

export function ThreadDetails({ picture, thread }: { picture: Picture; thread: number }) {
  const lines: Line[] = [
    { label: "On core", read: ({ detail }) => count(detail?.paging?.slices[thread]?.core) },
    ...sliceLines((slices) => slices.slice(thread, thread + 1)),
    { label: "Faults/s", read: ({ detail }) => shortCount(detail?.paging?.slices[thread]?.faults_per_s) },
  ];
  return <Across picture={picture} lines={lines} />;
}
