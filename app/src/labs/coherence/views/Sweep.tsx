// A study in which one key takes a range of values: its finding, and a chart for each thing measured.
import { useState } from "react";
import { LineChart } from "../../../charts/LineChart";
import type { Extent } from "../../../charts/lineLayout";
import type { Axis, Sweep, SweepChart } from "../../../engine/generated";
import { edit } from "../../../state/actions";
import { reaching } from "../../../state/reaching";
import { type Picture, periodAt } from "../../../state/session";
import { known, plural, quantity, UNKNOWN } from "../../../ui/format";
import type { PaneProps, PaneViewProps } from "../../../workbench/lab";
import { StudySheet } from "../../../workbench/sheet/StudySheet";
import { isSampled, kindOf } from "../setup";

type Kind = "period" | "sockets" | "working_set";

/** Overheads of a few percent need their decimals. */
function write(value: number, unit: string): string {
  if (!known(value)) return UNKNOWN;
  if (unit !== "%") return quantity(value, unit).replace(/\.0 /, " ");
  const digits = Math.abs(value) < 10 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 };
  return `${Number(value.toFixed(6)).toLocaleString("en-US", digits)}%`.replace("-", "−");
}

const extentOf = ({ label, unit, logarithmic }: Axis): Extent => ({
  name: logarithmic ? `${label} (logarithmic)` : label,
  logarithmic,
  tick: (value) => write(value, unit),
  value: (value) => write(value, unit),
  base: (high) => (unit === "bytes" && high >= 1 ? 1024 ** Math.floor(Math.log2(high) / 10) : 1),
});

/** Where the pane's own curve, or else the first to do so, rises above zero for good. */
function overtaking({ curves }: SweepChart, own: string) {
  const crossings = curves.flatMap(({ id, label, points }) => {
    const behind = points.findLastIndex(([, gain]) => gain <= 0);
    const at = behind < 0 ? undefined : points[behind + 1]?.[0];
    return at === undefined ? [] : { id, at, label: `${label} leads from ${at}` };
  });
  return crossings.find(({ id }) => id === own) ?? crossings[0];
}

/** Of a sampled trace, counts, flushing and the oldest read are lower bounds. */
const curvesOf = ({ y, curves }: SweepChart, picture: Picture) =>
  curves.map((curve) =>
    (y.unit === "" || ["max_staleness_s", "flushing_pct"].includes(curve.id)) && isSampled(picture)
      ? { ...curve, label: `${curve.label} ≥` }
      : curve,
  );

function Charts({ picture, lane, sweep, kind }: PaneProps & { sweep: Sweep; kind: Kind }) {
  const { finding, key, x, here, charts } = sweep;
  const [pointed, setPointed] = useState<number>();
  const own = periodAt(lane.variant, 0).id;
  const across = {
    ...extentOf(x),
    value: (at: number) => `at ${kind === "sockets" ? plural(at, "socket") : write(at, x.unit)}`,
  };
  return (
    <div className="sweep" data-charts={charts.length}>
      <p className="finding">{finding}</p>
      <div className="sweep-charts">
        {charts.map((chart) => (
          <LineChart
            key={chart.y.label}
            lines={curvesOf(chart, picture)}
            own={chart.curves.length === 1 ? chart.curves[0]?.id : own}
            x={across}
            y={extentOf(chart.y)}
            here={here}
            pointed={pointed}
            onPoint={setPointed}
            landmark={kind === "sockets" && chart.y.unit === "%" ? overtaking(chart, own) : undefined}
            pick={{
              label: `${x.label}, against ${chart.y.label.toLowerCase()}`,
              act: (value) => edit(reaching(picture.scenario, lane.index, key, value)),
            }}
          />
        ))}
      </div>
    </div>
  );
}

const SweepView = (props: PaneViewProps & { kind: Kind; title: string }) => (
  <StudySheet {...props}>{(sweep) => <Charts {...props} sweep={sweep} />}</StudySheet>
);

export const Period = (pane: PaneViewProps) => (
  <SweepView {...pane} kind="period" title="What does a shorter period cost, and what does it gain?" />
);

export const Sockets = (pane: PaneViewProps) => (
  <SweepView
    {...pane}
    kind="sockets"
    title={
      kindOf(pane.picture) === "trace"
        ? "How does the traffic grow with the sockets?"
        : "Where does BI overtake message passing?"
    }
  />
);

export const WorkingSet = (pane: PaneViewProps) => (
  <SweepView {...pane} kind="working_set" title="What does flushing cost as the data grows?" />
);

export function SweepKey() {
  return (
    <>
      <p>Each point is a whole run. The vertical line is the value that the scenario has now.</p>
      <p>Point, or use the arrow keys, to read another. Click or press Enter to run with it.</p>
    </>
  );
}
