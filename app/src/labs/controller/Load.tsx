// Latency against load, beside the curve that the placement lab assumes.
import { useState } from "react";
import { LineChart } from "../../charts/LineChart";
import { useStudy } from "../../state/studies";
import { number, quantity } from "../../ui/format";
import type { PaneViewProps } from "../../workbench/lab";
import { StudySheet } from "../../workbench/sheet/StudySheet";

const ACROSS = { name: "Load (GB/s)", tick: number, value: (gbps: number) => `at ${quantity(gbps, "GB/s")}` };
const UP = { name: "Read latency (ns)", tick: number, value: (ns: number) => quantity(ns, "ns") };

export function Load({ picture, lane, size }: PaneViewProps) {
  const studying = useStudy("loaded_latency", picture, lane);
  const [here, setHere] = useState<number>();
  return (
    <StudySheet title="How does latency grow with load?" studying={studying} size={size}>
      {({ curves }) => (
        <div className="mc-curves">
          <LineChart
            lines={curves}
            scaleTo={studying.all.flatMap((study) => study.curves)}
            x={ACROSS}
            y={UP}
            own={curves[0]?.id}
            here={here ?? curves[0]?.points[5]?.[0] ?? 0}
            pick={{ label: ACROSS.name, act: setHere }}
          />
        </div>
      )}
    </StudySheet>
  );
}
