// Links at one frame: each direction is a lane that grows and brightens with its load.

import { itemAt } from "../state/items";
import type { Run } from "../state/run";
import { type Context, clamp, inset, outline, overlap, type Rect, write } from "../ui/canvas";
import { known, quantity } from "../ui/format";
import type { TrafficScale } from "./dots";
import type { Stream } from "./marks";
import { along, crosses, keepRight, lengthOf, type Polyline, segments, trim } from "./polyline";
import type { Scene } from "./scene";

export interface Wire {
  link: number;
  ends: [Rect, Rect];
  /** From inside one card to inside the other. */
  way: Polyline;
  streams: Stream[];
  crossingS: number;
  /** How long after the model's event its dot sets out, on the second hop of a journey. */
  lagS?: number;
}

export interface Flow extends Wire {
  /** From inside one card to inside the other, and the part of that which shows. */
  lane: Polyline;
  visible: Polyline;
  length: number;
  width: number;
  /** NaN on a fault trace, whose lanes grow with their faults but never look loaded. */
  busy: number;
  /** The streams that carry enough to be worth an arrow. */
  active: Stream[];
}

export const endsOf = (cards: Rect[], from: number, to: number): Wire["ends"] => [
  itemAt(cards, from),
  itemAt(cards, to),
];

/** Thin lanes first, so that busy ones lie on top. */
export function flowsAt(wires: Wire[], widest: number, run: Run, scale: TrafficScale, frame: number): Flow[] {
  const thinnest = clamp(widest * 0.27, 1.2, 3);
  return wires
    .map((each) => {
      const busy = run.link(each.link, "busy_pct")(frame);
      const rate = run.link(each.link, "events_per_s")(frame);
      const share = known(busy) ? busy / 100 : (0.6 * rate) / scale.peakPerS || 0;
      const width = thinnest + (widest - thinnest) * clamp(share, 0, 1);
      const lane = keepRight(each.way, width / 2 + thinnest / 3);
      const visible = trim(lane, ...each.ends);
      const active = each.streams.filter((stream) => stream.rate(frame) > scale.peakPerS / 200);
      return { ...each, lane, visible, length: lengthOf(visible), width, busy, active };
    })
    .sort((a, b) => a.width - b.width);
}

function stroke(context: Context, line: Polyline, width: number, colour: string): void {
  outline(context, line);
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
    write(scene, `${rate} ${arrow}`, at, { weight: 600, align: "center" });
    return;
  }
}
