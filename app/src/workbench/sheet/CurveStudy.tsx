// A study that is one chart, to be read and not to change the scenario with.

import { useState } from "react";
import { LineChart } from "../../charts/LineChart";
import type { Extent, Line } from "../../charts/lineLayout";
import type { StudyKind } from "../../engine/generated";
import type { StudyOf } from "../../state/studies";
import type { PaneViewProps } from "../lab";
import { StudySheet } from "./StudySheet";

type CurveKind = Extract<StudyOf<StudyKind>, { curves: Line[] }>["kind"];

interface Props extends PaneViewProps {
  kind: CurveKind;
  title: string;
  x: Extent;
  y: Extent;
  /** Where the cursor rests at first, if not at the end of the first curve. */
  start?: (first: Line | undefined) => number | undefined;
  /** The panes share the upright scale. */
  shared?: boolean;
  paired?: boolean;
  stressesFirst?: boolean;
}

export function CurveStudy({
  picture,
  lane,
  size,
  kind,
  title,
  start,
  shared,
  stressesFirst,
  ...chart
}: Props) {
  const [here, setHere] = useState<number>();
  return (
    <StudySheet picture={picture} lane={lane} size={size} kind={kind} title={title}>
      {({ curves }, _, all) => (
        <div className="study-curves">
          <LineChart
            {...chart}
            lines={curves}
            scaleTo={shared ? all.flatMap((study) => study.curves) : curves}
            own={stressesFirst ? curves[0]?.id : undefined}
            here={here ?? start?.(curves[0]) ?? curves[0]?.points.at(-1)?.[0] ?? 0}
            pick={{ label: chart.x.name, act: setHere }}
          />
        </div>
      )}
    </StudySheet>
  );
}
