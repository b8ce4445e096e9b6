// The paper's comparisons and its motivating studies, one at a time.
import { useState } from "react";
import { LineChart } from "../../../charts/LineChart";
import type { Extent } from "../../../charts/lineLayout";
import type { Curve } from "../../../engine/generated";
import { useStudy } from "../../../state/studies";
import { useView } from "../../../state/view";
import { bytes, number, percent } from "../../../ui/format";
import { Segmented } from "../../../ui/Segmented";
import type { PaneViewProps } from "../../../workbench/lab";
import { Scroll } from "../../../workbench/sheet/Sheet";
import { StudySheet } from "../../../workbench/sheet/StudySheet";
import { ClassKey } from "../machine/MachineKey";
import { ClassMark } from "../marks";
import { ofSolo } from "../vms";
import { Gains } from "./Gains";

function CoLocation({ picture, lane, size }: PaneViewProps) {
  return (
    <StudySheet
      title="How much of its speed does the row’s application keep beside the column’s?"
      studying={useStudy("co_location", picture, lane)}
      size={size}
    >
      {({ applications, performances }) => (
        <Scroll>
          <table className="vm-table vm-pairs">
            <thead>
              <tr>
                <td />
                {applications.map(({ name, class: kind }) => (
                  <th key={name} scope="col">
                    <ClassMark kind={kind} /> {name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {applications.map(({ name, class: kind }, row) => (
                <tr key={name}>
                  <th scope="row">
                    <ClassMark kind={kind} /> {name}
                  </th>
                  {applications.map((other, column) => {
                    const share = performances[row]?.[column] ?? 1;
                    const background = `color-mix(in srgb, var(--danger) ${Math.max(0, 55 * (1 - share))}%, transparent)`;
                    return (
                      <td key={other.name} style={{ background }}>
                        {ofSolo(share)}
                      </td>
                    );
                  })}
                </tr>
              ))}
            </tbody>
          </table>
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

function Curves({ curves, x, y, start }: { curves: Curve[]; x: Extent; y: Extent; start: number }) {
  const [here, setHere] = useState(start);
  return (
    <div className="vm-curves">
      <LineChart lines={curves} x={x} y={y} here={here} pick={{ label: x.name, act: setHere }} />
    </div>
  );
}

function Distance({ picture, lane, size }: PaneViewProps) {
  const x = {
    ...extent("Distance between the two nodes", number),
    value: (at: number) => `at distance ${at}`,
  };
  return (
    <StudySheet
      title="What does it cost to run on two distant nodes?"
      studying={useStudy("distance", picture, lane)}
      size={size}
    >
      {({ curves }) => (
        <Curves
          curves={curves}
          x={x}
          y={extent("Speed", percent)}
          start={curves[0]?.points.at(-1)?.[0] ?? 0}
        />
      )}
    </StudySheet>
  );
}

function MissCurves({ picture, lane, size }: PaneViewProps) {
  const x = extent("Cache for one vCPU (logarithmic)", (mib) => bytes(mib * 2 ** 20), true);
  return (
    <StudySheet
      title="Who gains from more cache?"
      studying={useStudy("miss_curves", picture, lane)}
      size={size}
    >
      {({ curves }) => (
        <Curves curves={curves} x={x} y={extent("Misses per 1,000 instructions", number)} start={0.25} />
      )}
    </StudySheet>
  );
}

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
