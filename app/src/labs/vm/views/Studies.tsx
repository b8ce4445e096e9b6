// The paper's comparisons and its motivating studies, one at a time.
import { Fragment } from "react";
import type { Extent } from "../../../charts/lineLayout";
import type { StudyOf } from "../../../state/studies";
import { useView } from "../../../state/view";
import { type DataColumn, DataTable } from "../../../ui/DataTable";
import { bytes, number, percent } from "../../../ui/format";
import { Segmented } from "../../../ui/Segmented";
import type { PaneViewProps } from "../../../workbench/lab";
import { CurveStudy } from "../../../workbench/sheet/CurveStudy";
import { Scroll } from "../../../workbench/sheet/Sheet";
import { StudySheet } from "../../../workbench/sheet/StudySheet";
import { ClassKey } from "../machine/MachineKey";
import { ClassMark } from "../marks";
import { ofSolo } from "../vms";
import { Gains } from "./Gains";

function Pairs({ applications, performances }: StudyOf<"co_location">) {
  const names = applications.map(({ name, class: kind }) => (
    <Fragment key={name}>
      <ClassMark kind={kind} /> {name}
    </Fragment>
  ));
  const tint = (share = 1) =>
    `color-mix(in srgb, var(--danger) ${Math.max(0, 55 * (1 - share))}%, transparent)`;
  const columns = names.map(
    (head, column): DataColumn<number[]> => ({
      head,
      cell: (shares) => ofSolo(shares[column] ?? 1),
      attributes: (shares) => ({ style: { background: tint(shares[column]) } }),
    }),
  );
  return (
    <DataTable
      className="vm-table vm-pairs"
      rows={performances}
      columns={[{ cell: (_, row) => names[row] }, ...columns]}
    />
  );
}

function CoLocation(pane: PaneViewProps) {
  return (
    <StudySheet
      {...pane}
      kind="co_location"
      title="How much of its speed does the row’s application keep beside the column’s?"
    >
      {(study) => (
        <Scroll>
          <Pairs {...study} />
        </Scroll>
      )}
    </StudySheet>
  );
}

const extent = (name: string, write: (value: number) => string, logarithmic = false): Extent => ({
  name,
  logarithmic,
  tick: write,
  value: write,
});

const Distance = (pane: PaneViewProps) => (
  <CurveStudy
    {...pane}
    kind="distance"
    title="What does it cost to run on two distant nodes?"
    x={{ ...extent("Distance between the two nodes", number), value: (at) => `at distance ${at}` }}
    y={extent("Speed", percent)}
  />
);

const MissCurves = (pane: PaneViewProps) => (
  <CurveStudy
    {...pane}
    kind="miss_curves"
    title="Who gains from more cache?"
    x={extent("Cache for one vCPU (logarithmic)", (mib) => bytes(mib * 2 ** 20), true)}
    y={extent("Misses per 1,000 instructions", number)}
    start={() => 0.25}
  />
);

const GAINS = { id: "gains", label: "Gains", View: Gains };
const PARTS = [
  GAINS,
  { id: "co-location", label: "Neighbours", View: CoLocation },
  { id: "distance", label: "Distance", View: Distance },
  { id: "miss-curves", label: "Cache size", View: MissCurves },
];

export function Studies(props: PaneViewProps) {
  const { id, View } = useView(({ view }) => PARTS.find((part) => view === `studies.${part.id}`) ?? GAINS);
  return (
    <div className="vm-studies">
      <Segmented
        label="Study"
        options={PARTS}
        value={id}
        onChange={(part) => useView.setState({ view: `studies.${part}` })}
      />
      <div>
        <View {...props} />
      </div>
    </div>
  );
}

export const StudiesKey = () => (
  <>
    <p>
      Gains compare the mappers of two panes. The other studies run the scenario’s applications on its
      machine, with no mapper.
    </p>
    <ClassKey />
  </>
);
