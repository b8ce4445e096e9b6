// The key figures at the foot of a pane, against the baseline's.

import { useMemo } from "react";
import { useClassroom } from "../state/classroom";
import { useClock } from "../state/clock";
import type { Lane, Picture } from "../state/session";
import { known } from "../ui/format";
import { Term } from "../ui/Term";
import { Basis } from "./Basis";
import { Change } from "./Change";
import { FOOT_FIGURES, meaningOf, metricsOverTime, reading, useLab } from "./lab";

export function Figures({ picture, lane }: { picture: Picture; lane: Lane }) {
  const lab = useLab();
  // All panes read one moment, so that a difference is that of the figures on screen.
  const time = useClock((clock) => clock.time);
  const metrics = useMemo(
    () =>
      metricsOverTime(lab, picture)
        .filter(({ key }) => lab.figures(picture).includes(key))
        .slice(0, FOOT_FIGURES),
    [lab, picture],
  );
  const [first = lane] = picture.lanes;
  // A lesson's panes are narrow, and its own words say that they show a moment.
  const isInLesson = useClassroom(({ lesson }) => Boolean(lesson));
  // A finished run has no present.
  const hasEnded = ({ run }: Lane) => time >= run.result.duration_s;
  const whole = hasEnded(lane);
  const read = ({ run }: Lane, key: string) => {
    const now = run.metric(key)(run.frameAt(time));
    // A stopped run has no totals, but it has counted up to its stop.
    return whole ? (run.result.metrics[key] ?? (lab.counts?.includes(key) ? now : null)) : now;
  };
  // A whole run is not set against a moment of another.
  const comparable =
    lane !== first &&
    whole === hasEnded(first) &&
    !(whole && (first.run.result.failure || lane.run.result.failure));
  return (
    <div className="pane-foot">
      <dl className="figures">
        {metrics.map((metric) => {
          const value = read(lane, metric.key);
          const soFar = !whole && lab.counts?.includes(metric.key);
          return (
            <div key={metric.key}>
              <dt>
                <Term meaning={meaningOf(metric)}>{metric.short_label}</Term>
              </dt>
              <dd>
                <strong className={known(value) ? undefined : "unknown"}>{reading(metric, value)}</strong>{" "}
                {comparable && !soFar && (
                  <Change explained metric={metric} value={value} baseline={read(first, metric.key)} />
                )}
              </dd>
            </div>
          );
        })}
      </dl>
      {lab.PaneFlag && <lab.PaneFlag picture={picture} lane={lane} />}
      <p className="provenance">
        {whole
          ? lane.run.result.failure
            ? "until it stopped · "
            : "whole run · "
          : lab.cumulative?.(picture)
            ? "so far · "
            : !isInLesson && "at this moment · "}
        <Basis basis={lane.run.result.basis} />
      </p>
    </div>
  );
}
