import { duration, percent, plural, shortCount } from "../../../ui/format";
import type { PaneViewProps } from "../../../workbench/lab";
import { CurveStudy } from "../../../workbench/sheet/CurveStudy";

export const Mixes = (pane: PaneViewProps) => (
  <CurveStudy
    {...pane}
    kind="mixes"
    title="What do writes, skew and latency cost?"
    x={{ name: "Transactions that update", tick: percent, value: (pct) => `at ${percent(pct)} updates` }}
    y={{ name: "Transactions a second", tick: shortCount, value: shortCount }}
    shared
    paired
  />
);

export const Recovery = (pane: PaneViewProps) => (
  <CurveStudy
    {...pane}
    kind="recovery"
    title="How long does recovery take?"
    x={{
      name: "Transactions before the crash",
      tick: shortCount,
      value: (count) => `after ${plural(count, "transaction")}`,
    }}
    y={{ name: "Recovery time, on its own scale", tick: duration, value: duration }}
  />
);

export const StudyKey = () => (
  <p>
    Each line is the pane’s engine, without the scenario’s crashes. Point, or use the arrow keys, to read it.
  </p>
);
