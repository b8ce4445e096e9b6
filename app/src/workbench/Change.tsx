import { change, known, type Maybe } from "../ui/format";
import { Term } from "../ui/Term";
import { type Metric, reading } from "./lab";

interface Props {
  metric: Metric;
  value: Maybe;
  baseline: Maybe;
  /** Not in a table, where each cell would be a stop for Tab. */
  explained?: boolean;
}

/** A value's difference from the baseline. The sign carries the fact; colour only adds whether it is welcome. */
export function Change({ metric, value, baseline, explained }: Props) {
  const text = change(value, baseline, metric.unit, metric.write);
  if (!text || metric.incomparable || !known(value) || !known(baseline)) return null;
  const verdict = metric.better && (value > baseline === (metric.better === "higher") ? "better" : "worse");
  const points = metric.unit === "%" ? " The difference is in percentage points (pt)." : "";
  const meaning = `${verdict ? `This is ${verdict} than` : "Compared with"} the baseline, the first pane, which has ${reading(metric, baseline)}.${points}`;
  return (
    <span className={`change ${verdict ?? "muted"}`}>
      {explained ? <Term meaning={meaning}>{text}</Term> : text}
    </span>
  );
}
