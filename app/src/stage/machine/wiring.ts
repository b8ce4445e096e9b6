// The links of a machine as the stage draws them.
import type { MachineView } from "../../engine/generated";
import type { Run } from "../../state/run";
import type { Selection } from "../../state/selection";
import { clamp } from "../../ui/canvas";
import type { TrafficScale } from "../dots";
import { endsOf, type Wire } from "../flows";
import { type Mark, stream } from "../marks";
import { lengthOf, trim } from "../polyline";
import type { Layout } from "./layout";
import { chooseLinks, MOST_LINKS, route } from "./routes";

const USUAL_LENGTH = 120;

export const isThinned = ({ links }: MachineView) => links.length > 2 * MOST_LINKS;

/** A crossing takes at most `slowest` times the usual time. */
export function wire(
  run: Run,
  scale: TrafficScale,
  link: number,
  { ends, way }: Pick<Wire, "ends" | "way">,
  mark: Mark,
  slowest = 1.5,
): Wire {
  // Dots keep about one speed on all links, so equal traffic looks equally dense.
  const crossingS = scale.crossingS * clamp(lengthOf(trim(way, ...ends)) / USUAL_LENGTH, 0.25, slowest);
  const streams = [stream(run, scale, run.link(link, "events_per_s"), mark, link)];
  return { link, ends, way, crossingS, streams };
}

export function wiring(
  machine: MachineView,
  layout: Layout,
  run: Run,
  scale: TrafficScale,
  selection?: Selection,
) {
  const wires = chooseLinks(machine, run, selection).map((link) => {
    const { from = 0, to = 0 } = machine.links[link] ?? {};
    const course = { ends: endsOf(layout.cards, from, to), way: route(layout, from, to) };
    return wire(run, scale, link, course, { shape: "dot", colour: (palette) => palette.node(to) });
  });
  return {
    wires,
    widestLane: clamp(Math.min(layout.grid.x.gap || 99, layout.grid.y.gap || 99) * 0.36, 2.5, 16),
  };
}
