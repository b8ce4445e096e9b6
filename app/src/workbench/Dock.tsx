// Beneath the panes: the player, and either a metric over time or the table of all variants.
import { useCallback, useMemo } from "react";
import { ChartKey } from "../charts/ChartKey";
import { type Curve, curvesOf } from "../charts/curves";
import { TableBehind } from "../charts/TableBehind";
import { TimeChart } from "../charts/TimeChart";
import { trafficScale } from "../stage/dots";
import { useClock } from "../state/clock";
import type { Picture } from "../state/session";
import { useView } from "../state/view";
import { known, moment, plural } from "../ui/format";
import { Segmented } from "../ui/Segmented";
import { Select } from "../ui/Select";
import { Sized } from "../ui/Sized";
import { type Lab, type Metric, metricsOverTime, reading, useLab } from "./lab";
import { Transport } from "./Transport";
import { VariantTable } from "./VariantTable";

const TABS = [
  { id: "time", label: "Over time" },
  { id: "table", label: "All variants" },
];

const PROGRESS = { key: "progress_pct", label: "Work done", unit: "%" };

type Charted = Pick<Metric, "key" | "label" | "unit" | "write" | "atLeast">;

/** The last thing that happened in any pane, with its reason. */
function LatestEvent({ picture }: { picture: Picture }) {
  const events = useMemo(
    () =>
      picture.lanes
        .flatMap(({ run, variant }) => run.result.events.map((event) => ({ ...event, label: variant.label })))
        .sort((a, b) => a.time_s - b.time_s),
    [picture],
  );
  const event = useClock(({ time }) => events.findLast(({ time_s }) => time_s <= time));
  const span = useClock((state) => state.duration);
  return (
    <p className="clipped" title={event?.reason}>
      {event && (
        <>
          {moment(event.time_s, span)} · {event.label}: <strong>{event.title}.</strong> {event.reason}
        </>
      )}
    </p>
  );
}

function Timeline({
  curves,
  metric,
  countsSteps,
}: {
  curves: Curve[];
  metric: Charted;
  countsSteps?: boolean;
}) {
  const write = useCallback((value: number) => reading(metric, value), [metric]);
  const table = () => {
    const head = [
      "Variant",
      countsSteps ? "Step" : "Time (s)",
      metric.unit ? `${metric.label} (${metric.unit})` : metric.label,
    ];
    const rows = curves.flatMap(({ label, points }) => points.map((point) => [label, ...point]));
    return [{ title: `${metric.label} over time`, head, rows }];
  };
  return (
    <Sized className="chart">
      {(size) => (
        <>
          <TableBehind make={table} />
          <TimeChart
            curves={curves}
            label={metric.label}
            unit={metric.unit}
            write={write}
            countsSteps={countsSteps}
            size={size}
          />
        </>
      )}
    </Sized>
  );
}

function DotScales({ picture }: { picture: Picture }) {
  const { dots } = useLab();
  const stepped = useClock(({ stops }) => stops.length > 0);
  const scales = useMemo(
    () =>
      dots(picture).flatMap(({ noun, shape = "mark", field }) => {
        const { perDot, peakPerS } = trafficScale(picture, stepped, field);
        return peakPerS > 0 ? `1 ${shape} = ${plural(perDot, noun)}` : [];
      }),
    [dots, picture, stepped],
  );
  return scales.length > 0 && <p>{scales.join(" · ")}</p>;
}

/** A curve that never leaves zero makes a poor opening, and so does a count on which all long runs agree. */
function opensWell(lab: Lab, picture: Picture, key: string): boolean {
  const { lanes } = picture;
  const stepped = Boolean(lab.stops?.(picture).length);
  const totals = lanes
    .flatMap(({ run, ghost }) => [run, ghost].map((each) => each?.result.metrics[key]))
    .filter(known);
  const agreed = !stepped && lab.counts?.includes(key) && totals.length > 1 && new Set(totals).size === 1;
  return !agreed && lanes.some(({ run }) => run.peak(run.metric(key)) > 0);
}

export function Dock({ picture }: { picture: Picture }) {
  const lab = useLab();
  const own = lab.dock?.(picture);
  const tabs = own ? [own, ...TABS] : TABS;
  const tab = useView(({ dock }) => tabs.find(({ id }) => id === dock)?.id ?? own?.id ?? "time");
  const chosen = useView((view) => view.metric);
  const metrics = useMemo((): Charted[] => {
    const timed = metricsOverTime(lab, picture);
    return timed.some(({ key }) => key === PROGRESS.key) ? timed : [...timed, PROGRESS];
  }, [lab, picture]);
  const opening = useMemo(
    () => metrics.find(({ key }) => opensWell(lab, picture, key)),
    [lab, metrics, picture],
  );
  const metric = metrics.find(({ key }) => key === (chosen ?? lab.charted?.(picture))) ?? opening ?? PROGRESS;
  const curves = useMemo(() => curvesOf(picture, metric.key), [picture, metric.key]);
  return (
    <section className="dock" data-tab={tab} aria-label="Timeline">
      <div className="dock-head">
        <Transport countsSteps={lab.countsSteps?.(picture)} />
        <div className="tools">
          {tab === "time" && (
            <Select
              label="Metric"
              options={metrics.map(({ key, label }) => ({ id: key, label }))}
              value={metric.key}
              onChange={(metric) => useView.setState({ metric })}
            />
          )}
          <Segmented
            label="Results"
            options={tabs}
            value={tab}
            onChange={(dock) => useView.setState({ dock })}
          />
        </div>
      </div>
      {tab === "time" && (
        <Timeline countsSteps={lab.countsSteps?.(picture)} curves={curves} metric={metric} />
      )}
      {tab === "table" && <VariantTable picture={picture} />}
      {tab === own?.id ? (
        <own.View picture={picture} />
      ) : (
        <div className="dock-foot">
          <LatestEvent picture={picture} />
          {tab === "time" && <ChartKey curves={curves} decision={lab.decision} workEvent={lab.workEvent} />}
          <DotScales picture={picture} />
        </div>
      )}
    </section>
  );
}
