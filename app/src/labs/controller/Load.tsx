import { number, quantity } from "../../ui/format";
import type { PaneViewProps } from "../../workbench/lab";
import { CurveStudy } from "../../workbench/sheet/CurveStudy";

const ACROSS = { name: "Load (GB/s)", tick: number, value: (gbps: number) => `at ${quantity(gbps, "GB/s")}` };
const UP = { name: "Read latency (ns)", tick: number, value: (ns: number) => quantity(ns, "ns") };

export const Load = (pane: PaneViewProps) => (
  <CurveStudy
    {...pane}
    kind="loaded_latency"
    title="How does latency grow with load?"
    x={ACROSS}
    y={UP}
    start={(first) => first?.points[5]?.[0]}
    shared
    stressesFirst
  />
);
