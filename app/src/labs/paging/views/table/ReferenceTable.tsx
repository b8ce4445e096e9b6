// The textbook's table: references across, frames down, filled in as far as the playhead has come.

import { max } from "d3";
import { useShallow } from "zustand/react/shallow";
import type { TableColumn } from "../../../../engine/generated";
import { KeyItem } from "../../../../stage/Key";
import { openBuiltIn } from "../../../../state/actions";
import { useClock } from "../../../../state/clock";
import type { Lane, Picture } from "../../../../state/session";
import { hasReached } from "../../../../state/stops";
import { plural } from "../../../../ui/format";
import type { PaneViewProps } from "../../../../workbench/lab";
import { ScrollingBody, Sheet, Stopped, Unavailable } from "../../../../workbench/sheet/Sheet";
import { setupAt } from "../../setup";
import { Grid, narrowestOf } from "./Grid";
import "./table.css";

const EXAMPLE = "belady";
/** The columns of all panes together have about this much room on a projector, in em. */
const ROOM_SIDE_BY_SIDE = 46;

const columnsOf = ({ run }: Lane) => run.result.paging?.table ?? [];

/** Tables of one string that would not fit side by side stand one beneath the other, as in a textbook. */
export function sharesOneTable({ lanes }: Picture): boolean {
  const strings = lanes.map((lane) =>
    JSON.stringify(columnsOf(lane).map(({ page, write }) => [page.name, write])),
  );
  const width = lanes.length * (max(lanes.map(columnsOf), (each) => each.length * narrowestOf(each)) ?? 0);
  return lanes.length > 1 && new Set(strings).size === 1 && width > ROOM_SIDE_BY_SIDE;
}

function tell({ page, write, fault, victim, slot }: TableColumn): string {
  const access = `${write ? "Write to" : "Read of"} page ${page.name}:`;
  if (!fault) return `${access} a hit.`;
  if (!victim) return `${access} a fault, into free frame ${slot}.`;
  return `${access} a fault that ${victim.dirty ? "writes back" : "evicts"} ${victim.name}.`;
}

export function ReferenceTable({ picture, lane }: PaneViewProps) {
  const columns = lane.run.result.paging?.table;
  const lanes = sharesOneTable(picture) ? picture.lanes : [lane];
  const reached = useClock(
    useShallow(({ time }) =>
      lanes.map((each) => columnsOf(each).filter(({ time_s }) => hasReached(time_s, time)).length),
    ),
  );
  const shown = reached[lanes.indexOf(lane)] ?? 0;
  if (!columns) {
    const { references, frames, threads } = setupAt(lane, 0);
    const example = picture.entry.scenarios.find(({ id }) => id === EXAMPLE);
    const act = () => openBuiltIn({ id: EXAMPLE, lab: picture.entry.id });
    return (
      <Unavailable remedy={example && { label: `Open “${example.title}”`, act }}>
        The table is for one thread with a short string and a few frames. This run has{" "}
        {plural(threads, "thread")}, {plural(references, "reference")} and {plural(frames, "frame")}.
      </Unavailable>
    );
  }
  const [last, next] = [columns[shown - 1], columns[shown]];
  const faults = columns.slice(0, shown).filter(({ fault }) => fault).length;
  const sectionOf = (each: Lane) => ({
    id: each.index,
    label: each.variant.label,
    columns: columnsOf(each),
    shown: reached[lanes.indexOf(each)] ?? 0,
  });
  const mostFrames = max(picture.lanes.flatMap(columnsOf), ({ frames }) => frames.length) ?? 0;
  return (
    <Sheet>
      <Stopped lane={lane} />
      <p className="caption commentary">
        <span className="clipped">
          {lanes.length > 1 && last && `${lane.variant.label}. `}
          {last && tell(last)}
        </span>{" "}
        <strong>
          {next
            ? `Next: ${next.page.name}. Hit or fault?`
            : `${plural(faults, "fault")} in ${plural(shown, "reference")}.`}
        </strong>
      </p>
      <ScrollingBody>
        {(size) => (
          <Grid own={sectionOf(lane)} sections={lanes.map(sectionOf)} mostFrames={mostFrames} size={size} />
        )}
      </ScrollingBody>
    </Sheet>
  );
}

export function ReferenceTableKey() {
  return (
    <>
      <p>Each column shows the frames after one reference; “w” marks a write. Click a column to go there.</p>
      <KeyItem mark="loaded">page brought in by a fault (F)</KeyItem>
      <KeyItem mark="hit">page found in its frame</KeyItem>
      <KeyItem mark="tinted dirty-page">dirty; as a victim, written back</KeyItem>
    </>
  );
}
