// One variant on stage: its policy, its picture and its key figures.
import { useMemo } from "react";
import { dashOf } from "../charts/curves";
import type { MetricInfo } from "../engine/generated";
import { edit, showVariants } from "../state/actions";
import { useClock } from "../state/clock";
import type { Lane, Picture } from "../state/session";
import { duration, known, moment, percent, quantity } from "../ui/format";
import { IconButton } from "../ui/Icon";
import { useSize } from "../ui/useSize";
import { Basis } from "./Basis";
import { Change } from "./Change";
import { metricsOverTime, useLab, usePaneView } from "./lab";
import { PolicyMenu } from "./PolicyMenu";
import { Settings } from "./Settings";

interface Props {
  picture: Picture;
  lane: Lane;
}

const MOST_FIGURES = 4;

function Status({ picture, lane }: Props) {
  const { run } = lane;
  const { duration_s, failure } = run.result;
  const done = useClock(({ time }) =>
    time >= duration_s ? null : Math.floor(run.metric("progress_pct")(run.frameAt(time))),
  );
  const position = picture.lanes.indexOf(lane);
  const end = picture.scenario.trace ? "trace ended" : `finished in ${duration(duration_s)}`;
  return (
    <p className="status">
      <svg viewBox="0 0 26 4" aria-hidden="true">
        <path d="M0 2h26" strokeDasharray={dashOf(position, picture.lanes.length)} />
      </svg>
      {position === 0 && picture.lanes.length > 1 && "baseline · "}
      {done === null ? <strong>{failure ? "stopped" : end}</strong> : `${percent(done)} done`}
      <span
        className="progress"
        style={{ scale: `${done === null && !failure ? 1 : (done || 0) / 100} 1` }}
      />
    </p>
  );
}

function Figure({ picture, lane, metric }: Props & { metric: MetricInfo }) {
  const at = ({ run }: Lane, time: number) => run.metric(metric.key)(run.frameAt(time));
  const [first = lane] = picture.lanes;
  const value = useClock(({ time }) => at(lane, time));
  const baseline = useClock(({ time }) => at(first, time));
  const label = picture.faults && metric.key === "local_pct" ? "Local repeat faults" : metric.short_label;
  return (
    <div title={metric.help}>
      <dt>{label}</dt>
      <dd>
        <strong className={known(value) ? undefined : "unknown"}>{quantity(value, metric.unit)}</strong>{" "}
        {lane !== first && <Change metric={metric} value={value} baseline={baseline} />}
      </dd>
    </div>
  );
}

function Remarks({ lane: { index, variant, run } }: { lane: Lane }) {
  const span = useClock((state) => state.duration);
  return (
    <div className="remarks">
      {run.result.failure && <p className="failure">{run.result.failure}</p>}
      {variant.ghost && (
        <p className="branch">
          <span className="clipped" title={variant.ghost.change}>
            At {moment(variant.ghost.from_s, span)}: {variant.ghost.change}
          </span>
          <button
            type="button"
            className="link"
            onClick={() => edit({ kind: "clear_changes", variant: index })}
          >
            Clear changes
          </button>
        </p>
      )}
    </div>
  );
}

export function Pane({ picture, lane }: Props) {
  const lab = useLab();
  const { View } = usePaneView();
  const [ref, size] = useSize<HTMLDivElement>();
  const figures = useMemo(
    () =>
      metricsOverTime(lab, picture)
        .filter(({ key }) => lab.figures.includes(key))
        .slice(0, MOST_FIGURES),
    [lab, picture],
  );
  const others = picture.scenario.shown.filter((index) => index !== lane.index);
  return (
    <section className="pane" aria-label={`Pane ${picture.lanes.indexOf(lane) + 1}: ${lane.variant.label}`}>
      <div className="pane-head">
        <PolicyMenu picture={picture} lane={lane} />
        <Settings picture={picture} lane={lane} />
        <Status picture={picture} lane={lane} />
        {others.length > 0 && (
          <IconButton
            icon="close"
            label={`Remove ${lane.variant.label}`}
            onClick={() => showVariants(others)}
          />
        )}
      </div>
      <div ref={ref} className="pane-view">
        {size && <View picture={picture} lane={lane} size={size} />}
      </div>
      <div className="pane-foot">
        <dl className="figures">
          {figures.map((metric) => (
            <Figure key={metric.key} picture={picture} lane={lane} metric={metric} />
          ))}
        </dl>
        <Basis basis={lane.run.result.basis} />
      </div>
      {picture.lanes.some(({ ghost, run }) => ghost || run.result.failure) && <Remarks lane={lane} />}
    </section>
  );
}
