import { change, known, type Maybe } from "../ui/format";
import type { Metric } from "./lab";

/** A value's difference from the baseline. The sign carries the fact; colour only adds whether it is welcome. */
export function Change({ metric, value, baseline }: { metric: Metric; value: Maybe; baseline: Maybe }) {
  const text = change(value, baseline, metric.unit, metric.write);
  if (!text || metric.incomparable || !known(value) || !known(baseline)) return null;
  const verdict = metric.better && (value > baseline === (metric.better === "higher") ? "better" : "worse");
  return (
    <span
      className={`change ${verdict ?? "muted"}`}
      title={verdict ? `${verdict} than the baseline` : "against the baseline"}
    >
      {text}
    </span>
  );
}
