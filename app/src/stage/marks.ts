// What travels on the lanes: dots while the run plays, arrows while it stands.
import type { Run, Series } from "../state/run";
import type { Palette } from "../theme/palette";
import { clamp, type Pen, type Point } from "../ui/canvas";
import { departures, dotsAt, type TrafficScale } from "./dots";
import type { Flow } from "./flows";
import { along } from "./polyline";
import type { Scenery } from "./usePainting";

export interface Mark {
  shape: "dot" | "speck" | "square" | "diamond" | "cross";
  colour: (palette: Palette) => string;
}

/** One kind of traffic on one link. */
export interface Stream extends Mark {
  rate: Series;
  left: Float64Array;
}

/** Streams with different seeds are out of step. */
export function stream(run: Run, { perDot }: TrafficScale, rate: Series, mark: Mark, seed: number): Stream {
  const { count, frame_s } = run.result.frames;
  return { ...mark, rate, left: departures(rate, count, frame_s, perDot, (seed * 0.618) % 1) };
}

/** Corners around the origin, for a radius of 1. */
const OUTLINES = {
  square: [-1, -1, 1, -1, 1, 1, -1, 1],
  diamond: [0, -1.45, 1.45, 0, 0, 1.45, -1.45, 0],
  cross: [
    -0.5, -1.4, 0.5, -1.4, 0.5, -0.5, 1.4, -0.5, 1.4, 0.5, 0.5, 0.5, 0.5, 1.4, -0.5, 1.4, -0.5, 0.5, -1.4,
    0.5, -1.4, -0.5, -0.5, -0.5,
  ],
};

export function paintMark(
  { context, palette }: Pen,
  { shape, colour }: Mark,
  { x, y }: Point,
  radius: number,
): void {
  context.lineWidth = 1;
  context.strokeStyle = palette.panel;
  context.fillStyle = colour(palette);
  context.beginPath();
  if (shape === "dot" || shape === "speck") {
    context.arc(x, y, shape === "dot" ? radius : radius * 0.62, 0, 2 * Math.PI);
  } else {
    const corners = OUTLINES[shape];
    for (let i = 0; i < corners.length; i += 2)
      context.lineTo(x + radius * (corners[i] ?? 0), y + radius * (corners[i + 1] ?? 0));
    context.closePath();
  }
  context.fill();
  context.stroke();
}

export function paintDots(
  pen: Pen,
  flows: Flow[],
  frameS: number,
  time: number,
  radius = clamp((flows[0]?.width ?? 0) * 0.95, 2, 3.2),
): void {
  for (const flow of flows) {
    for (const each of flow.streams) {
      for (const share of dotsAt(each.left, frameS, flow.crossingS, time - (flow.lagS ?? 0)))
        paintMark(pen, each, along(flow.visible, share * flow.length), radius);
    }
  }
}

/** Stands in for the dots when nothing moves. */
export function paintArrows({ context, palette }: Pen, flows: Flow[]): void {
  Object.assign(context, { lineWidth: 1, strokeStyle: palette.panel, lineJoin: "round" });
  for (const flow of flows) {
    const [first] = flow.active;
    if (!first) continue;
    const size = clamp(flow.width * 0.25 + 4, 3, Math.max(3, flow.length / 3));
    // A lane with bends shares its gutter, so one arrow has to do.
    const count = flow.way.length > 2 ? 1 : clamp(Math.floor(flow.length / 44), 1, 4);
    context.fillStyle = first.colour(palette);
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

type PaintTraffic = Scenery["paintTraffic"];

/** For lanes that carry one kind of traffic. */
export const dotsOrArrows =
  ({ result }: Run): PaintTraffic =>
  (pen, flows, time, moving) =>
    moving ? paintDots(pen, flows, result.frames.frame_s, time) : paintArrows(pen, flows);

/** When nothing moves: one mark for each kind that a lane carries and, if there is room, an arrow. Specks give way. */
function paintCargo(pen: Pen, flows: Flow[], radius: number): void {
  const { context, palette } = pen;
  for (const { active, visible, length } of flows) {
    const laden = active.filter(({ shape }) => shape !== "speck");
    const marks = laden.length > 0 ? laden : active;
    if (marks.length === 0) continue;
    const arrow = length >= (marks.length + 1) * radius * 3;
    const places = marks.length + Number(arrow);
    const pitch = Math.min(radius * 4, length / places);
    const at = (place: number) => along(visible, length / 2 + (place - (places - 1) / 2) * pitch);
    for (const [place, mark] of marks.entries()) paintMark(pen, mark, at(place), radius);
    if (!arrow) continue;
    const { x, y, angle } = at(marks.length);
    context.beginPath();
    for (const turn of [1.9, 0, -1.9])
      context.lineTo(x + radius * Math.cos(angle + turn), y + radius * Math.sin(angle + turn));
    Object.assign(context, { lineWidth: 1.5, strokeStyle: palette.muted });
    context.stroke();
  }
}

/** For lanes that carry several kinds. They are empty once the run has ended. */
export const dotsOrCargo =
  ({ result }: Run, radius: number): PaintTraffic =>
  (pen, flows, time, moving) => {
    if (time >= result.duration_s) return;
    if (moving) paintDots(pen, flows, result.frames.frame_s, time, radius);
    else paintCargo(pen, flows, radius);
  };
