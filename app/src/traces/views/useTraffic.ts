import { useEffect, useMemo } from "react";
import { slice } from "../../engine/client";
import type { Traffic } from "../../engine/generated";
import { clock } from "../../state/clock";
import { diagramOf, Run } from "../../state/run";
import { quantity, shortCount } from "../../ui/format";

export interface Played extends Traffic {
  run: Run;
  /** The field that amounts are shown in, and how one reads. */
  amount: string;
  wording: (value: number) => string;
}

/** Faults are not traffic: they say nothing of bandwidth. */
export const counted = ({ noun }: Traffic) => (noun === "fault" ? "Faults" : "Traffic");

/** Makes traffic playable, and gives the playhead its length. */
export function useTraffic(traffic: Traffic, floats: Float32Array): Played {
  const { duration_s } = traffic.result;
  useEffect(() => {
    clock.setDuration(duration_s);
    clock.setDoublings(0);
    clock.seek(0);
    clock.play();
  }, [duration_s]);
  return useMemo(() => {
    const { result, machine, noun } = traffic;
    const run = new Run("", result, slice(floats, result.frames.values), diagramOf(machine));
    return run.has("bandwidth_gbps") || run.peak(run.link(0, "bandwidth_gbps")) >= 0
      ? { ...traffic, run, amount: "bandwidth_gbps", wording: (value) => quantity(value, "GB/s") }
      : {
          ...traffic,
          run,
          amount: "events_per_s",
          wording: (value) => (Number.isNaN(value) ? "unknown" : `${shortCount(value)} ${noun}s/s`),
        };
  }, [traffic, floats]);
}
