import { LineChart } from "../../../charts/LineChart";
import type { Line } from "../../../charts/lineLayout";
import { clock, useClock } from "../../../state/clock";
import type { Lane } from "../../../state/session";
import { number, plural, scientific } from "../../../ui/format";
import type { PaneViewProps } from "../../../workbench/lab";
import { Sheet, Unavailable } from "../../../workbench/sheet/Sheet";

const iterationsOf = ({ run }: Lane) => run.result.coherence?.iterations ?? [];

function linesOf(lane: Lane): Line[] {
  // Zero has no place on a logarithmic axis.
  const points = (field: "error" | "change") =>
    iterationsOf(lane).flatMap((each, i): [number, number][] =>
      each[field] > 0 ? [[i + 1, each[field]]] : [],
    );
  return [
    { id: "change", label: "Change", points: points("change") },
    { id: "error", label: "Error", points: points("error") },
  ];
}

export function Convergence({ picture, lane }: PaneViewProps) {
  const iterations = iterationsOf(lane);

  const done = useClock(({ time }) => iterations.findLastIndex(({ time_s }) => time_s <= time) + 1);
  if (iterations.length === 0)
    return <Unavailable>The run stopped before its first iteration ended.</Unavailable>;
  return (
    <Sheet>
      <div className="convergence">
        <LineChart
          lines={linesOf(lane)}
          scaleTo={picture.lanes.flatMap(linesOf)}
          own="error"
          x={{ name: "Iteration", tick: number, value: (at) => `after ${plural(at, "iteration")}` }}
          y={{ name: "Error", logarithmic: true, tick: scientific, value: scientific }}
          here={done}
          growing
          pick={{ label: "Iteration", act: (at) => clock.visit(iterations[at - 1]?.time_s ?? 0) }}
        />
      </div>
    </Sheet>
  );
}

export function ConvergenceKey() {
  return (
    <>
      <p>
        The error is how far the ranks are from the exact ones, which the program cannot know. The change is
        how far they moved in an iteration, which is what the program sees. The scale is logarithmic.
      </p>
      <p>
        With stale reads the change can dip while the error is still large, so one small change does not end
        the run. Click an iteration to go there.
      </p>
    </>
  );
}
