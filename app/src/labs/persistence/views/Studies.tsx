// Throughput by mix, skew and latency, and recovery time against the work before the crash.
import { useState } from "react";
import { LineChart } from "../../../charts/LineChart";
import type { Extent } from "../../../charts/lineLayout";
import { useStudy } from "../../../state/studies";
import { duration, percent, plural, shortCount } from "../../../ui/format";
import type { PaneViewProps } from "../../../workbench/lab";
import { StudySheet } from "../../../workbench/sheet/StudySheet";

interface Props extends PaneViewProps {
  kind: "mixes" | "recovery";
  title: string;
  x: Extent;
  y: Extent;
  /** Whether the panes share the upright scale. */
  shared: boolean;
}

function Curves({ picture, lane, size, kind, title, x, y, shared }: Props) {
  const studying = useStudy(kind, picture, lane);
  const [here, setHere] = useState<number>();
  const [pointed, setPointed] = useState<number>();
  return (
    <StudySheet title={title} studying={studying} size={size}>
      {({ curves }) => (
        <div className="device-curves">
          <LineChart
            lines={curves}
            paired={kind === "mixes"}
            scaleTo={shared ? studying.all.flatMap((study) => study.curves) : curves}
            x={x}
            y={y}
            here={here ?? curves[0]?.points.at(-1)?.[0] ?? 0}
            pointed={pointed}
            onPoint={setPointed}
            pick={{ label: x.name, act: setHere }}
          />
        </div>
      )}
    </StudySheet>
  );
}

export const Mixes = (pane: PaneViewProps) => (
  <Curves
    {...pane}
    kind="mixes"
    title="What do writes, skew and latency cost?"
    x={{ name: "Transactions that update", tick: percent, value: (pct) => `at ${percent(pct)} updates` }}
    y={{ name: "Transactions a second", tick: shortCount, value: shortCount }}
    shared
  />
);

export const Recovery = (pane: PaneViewProps) => (
  <Curves
    {...pane}
    kind="recovery"
    title="How long does recovery take?"
    x={{
      name: "Transactions before the crash",
      tick: shortCount,
      value: (count) => `after ${plural(count, "transaction")}`,
    }}
    y={{ name: "Recovery time, on its own scale", tick: duration, value: duration }}
    shared={false}
  />
);

export const StudyKey = () => (
  <p>
    Each line is the pane’s engine, without the scenario’s crashes. Point, or use the arrow keys, to read it.
  </p>
);
