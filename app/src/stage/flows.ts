// Links at one frame: each direction is a lane that grows and brightens with its load.
import type { MachineView } from "../engine/generated";
import type { Run } from "../state/run";
import type { Palette } from "../theme/palette";
import { type Context, clamp, inset, overlap, type Rect, write } from "../ui/canvas";
import { known, quantity } from "../ui/format";
import { departures, dotsAt, type TrafficScale } from "./dots";
import type { Card, Layout } from "./layout";
import { along, crosses, keepRight, lengthOf, type Polyline, segments, trim } from "./polyline";
import { route } from "./routes";
import type { Scene } from "./scene";

const USUAL_LENGTH = 120;

export interface Wire {
  link: number;
  to: number;
  ends: [Card, Card];
  way: Polyline;
  left: Float64Array;
  crossingS: number;
}

export interface Flow extends Wire {
  /** From inside one card to inside the other, and the part of that which shows. */
  lane: Polyline;
  visible: Polyline;
  length: number;
  width: number;
  /** NaN on a fault trace, whose lanes grow with their faults but never look loaded. */
  busy: number;
  active: boolean;
}

export function wire(
  machine: MachineView,
  layout: Layout,
  run: Run,
  scale: TrafficScale,
  link: number,
): Wire {
  const { from = 0, to = 0 } = machine.links[link] ?? {};
  const { count, frame_s } = run.result.frames;
  const left = departures(run.link(link, "events_per_s"), count, frame_s, scale.perDot, (link * 0.618) % 1);
  const ends = [layout.cards[from], layout.cards[to]] as [Card, Card];
  const way = route(layout, from, to);
  // Dots keep about one speed on all links, so equal traffic looks equally dense.
  const crossingS = scale.crossingS * clamp(lengthOf(trim(way, ...ends)) / USUAL_LENGTH, 0.25, 1.5);
  return { link, to, ends, way, left, crossingS };
}

/** Thin lanes first, so that busy ones lie on top. */
export function flowsAt(
  wires: Wire[],
  { grid }: Layout,
  run: Run,
  scale: TrafficScale,
  frame: number,
): Flow[] {
  const widest = clamp(Math.min(grid.x.gap || 99, grid.y.gap || 99) * 0.36, 2.5, 16);
  const thinnest = clamp(widest * 0.27, 1.2, 3);
  return wires
    .map((each) => {
      const busy = run.link(each.link, "busy_pct")(frame);
      const rate = run.link(each.link, "events_per_s")(frame);
      const share = known(busy) ? busy / 100 : (0.6 * rate) / scale.peakPerS || 0;
      const width = thinnest + (widest - thinnest) * clamp(share, 0, 1);
      const lane = keepRight(each.way, width / 2 + thinnest / 3);
      const visible = trim(lane, ...each.ends);
      const active = rate > scale.peakPerS / 200;
      return { ...each, lane, visible, length: lengthOf(visible), width, busy, active };
    })
    .sort((a, b) => a.width - b.width);
}

function stroke(context: Context, line: Polyline, width: number, colour: string): void {
  context.beginPath();
  for (const { x, y } of line) context.lineTo(x, y);
  Object.assign(context, { lineWidth: width, strokeStyle: colour, lineJoin: "round" });
  context.stroke();
}

export function paintLanes({ context, palette, selection }: Scene, flows: Flow[]): void {
  for (const flow of flows) {
    const selected = selection?.kind === "link" && selection.link === flow.link;
    if (selected) stroke(context, flow.lane, flow.width + 4, palette.text);
    stroke(context, flow.lane, flow.width, palette.load(flow.busy));
  }
}

/** Prints the rate of the busiest lane that has room for it. */
export function labelBusiest(scene: Scene, flows: Flow[], stage: Rect, obstacles: Rect[]): void {
  const busiest = flows.at(-1)?.busy ?? 0;
  for (const flow of flows
    .filter(({ busy }) => busy > 5 && busy > busiest * 0.7)
    .sort((a, b) => a.link - b.link)) {
    const { x, y, angle } = along(flow.visible, flow.length / 2);
    const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
    const away = flow.width / 2 + 4 + Math.abs(dy) * 38 + Math.abs(dx) * 8;
    const box = { x: x - dy * away - 38, y: y + dx * away - 8, w: 76, h: 16 };
    const crossed = (other: Flow) =>
      segments(other.visible).some(([a, b]) => crosses(a, b, inset(box, -other.width / 2)));
    if (
      box.x < 0 ||
      box.x + box.w > stage.w ||
      obstacles.some((each) => overlap(each, box)) ||
      flows.some(crossed)
    )
      continue;
    const rate = quantity(scene.run.link(flow.link, "bandwidth_gbps")(scene.frame), "GB/s");
    const arrow = "→↘↓↙←↖↑↗"[(Math.round(angle / (Math.PI / 4)) + 8) % 8];
    const at = { x: box.x + box.w / 2, y: box.y + box.h / 2 };
    write(scene.context, scene.palette, `${rate} ${arrow}`, at, { weight: 600, align: "center" });
    return;
  }
}

export function paintDots(
  context: Context,
  palette: Palette,
  flows: Flow[],
  frameS: number,
  time: number,
): void {
  const radius = clamp((flows[0]?.width ?? 0) * 0.95, 2, 3.2);
  Object.assign(context, { lineWidth: 1, strokeStyle: palette.panel });
  for (const flow of flows) {
    context.fillStyle = palette.node(flow.to);
    for (const share of dotsAt(flow.left, frameS, flow.crossingS, time)) {
      const { x, y } = along(flow.visible, share * flow.length);
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    }
  }
}

/** Stands in for the dots when nothing moves. */
export function paintArrows(context: Context, palette: Palette, flows: Flow[]): void {
  Object.assign(context, { lineWidth: 1, strokeStyle: palette.panel, lineJoin: "round" });
  for (const flow of flows.filter(({ active }) => active)) {
    const size = clamp(flow.width * 0.25 + 4, 3, Math.max(3, flow.length / 3));
    // A lane with bends shares its gutter, so one arrow has to do.
    const count = flow.way.length > 2 ? 1 : clamp(Math.floor(flow.length / 44), 1, 4);
    context.fillStyle = palette.node(flow.to);
    for (let i = 0; i < count; i++) {
      const { x, y, angle } = along(
        flow.visible,
        (flow.way.length > 2 ? 0.8 : (i + 0.66) / count) * flow.length,
      );
      context.beginPath();
      for (const turn of [0, 2.3, -2.3])
        context.lineTo(x + size * Math.cos(angle + turn), y + size * Math.sin(angle + turn));
      context.closePath();
      context.fill();
      context.stroke();
    }
  }
}
