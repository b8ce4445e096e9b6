// PageRank's error and change by iteration, up to the playhead, and the ranks that it ends with.
import { useState } from "react";
import { LineChart } from "../../../charts/LineChart";
import type { Line } from "../../../charts/lineLayout";
import { clock, useClock } from "../../../state/clock";
import type { Lane } from "../../../state/session";
import { number, plural, scientific } from "../../../ui/format";
import { Popover } from "../../../ui/Popover";
import type { PaneViewProps } from "../../../workbench/lab";
import { Sheet, Unavailable } from "../../../workbench/sheet/Sheet";

/** Narrower or lower than this, the top ten fold away. */
const ROOM_FOR_RANKS = { width: 470, height: 230 };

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

function TopTen({ lane }: { lane: Lane }) {
  return (
    <table className="top-ten" aria-label="Highest final ranks">
      <thead>
        <tr>
          <th>Vertex</th>
          <th>Final rank</th>
        </tr>
      </thead>
      <tbody>
        {lane.run.result.coherence?.top_vertices.map(([vertex, rank]) => (
          <tr key={vertex}>
            <td>{vertex}</td>
            <td>{rank.toFixed(6)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Convergence({ picture, lane, size }: PaneViewProps) {
  const iterations = iterationsOf(lane);
  const [pointed, setPointed] = useState<number>();
  const done = useClock(({ time }) => iterations.findLastIndex(({ time_s }) => time_s <= time) + 1);
  if (iterations.length === 0)
    return <Unavailable>The run stopped before its first iteration ended.</Unavailable>;
  const beside = size.width >= ROOM_FOR_RANKS.width && size.height >= ROOM_FOR_RANKS.height;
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
          pointed={pointed}
          onPoint={setPointed}
          growing
          pick={{ label: "Iteration", act: (at) => clock.visit(iterations[at - 1]?.time_s ?? 0) }}
        />
        {beside && <TopTen lane={lane} />}
      </div>
      {!beside && (
        <div>
          <Popover label="Top ten vertices" face="Top ten vertices" className="link">
            {() => <TopTen lane={lane} />}
          </Popover>
        </div>
      )}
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
