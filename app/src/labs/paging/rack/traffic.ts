// The rack's packets, by what they carry.
import type { MachineView } from "../../../engine/generated";
import type { TrafficScale } from "../../../stage/dots";
import type { Flow, Wire } from "../../../stage/flows";
import { type Mark, paintMark, stream } from "../../../stage/marks";
import { along } from "../../../stage/polyline";
import type { Run, Series } from "../../../state/run";
import type { Palette } from "../../../theme/palette";
import type { Context, Rect } from "../../../ui/canvas";
import { SWITCH } from "../setup";
import { type RackLayout, wayOf } from "./layout";

export const MARKS = {
  request: { shape: "speck", colour: (palette) => palette.muted },
  data: { shape: "square", colour: (palette) => palette.data },
  parity: { shape: "diamond", colour: (palette) => palette.parity },
  rebuild: { shape: "cross", colour: (palette) => palette.rebuild },
} satisfies Record<string, Mark>;

const KINDS = Object.keys(MARKS) as (keyof typeof MARKS)[];

/** A journey is two hops, and the rack's lanes are short. */
const HOP_SHARE = 0.55;

export function ratesOf(run: Run, link: number): Record<keyof typeof MARKS, Series> {
  const [all, data, parity, rebuild] = ["events", "data", "parity", "rebuild"].map((kind) =>
    run.link(link, `${kind}_per_s`),
  ) as [Series, Series, Series, Series];
  const request: Series = (frame) => Math.max(0, all(frame) - data(frame) - parity(frame) - rebuild(frame));
  return { request, data, parity, rebuild };
}

export function wiresOf({ links }: MachineView, layout: RackLayout, run: Run, scale: TrafficScale): Wire[] {
  const crossingS = scale.crossingS * HOP_SHARE;
  return links.map(({ from, to }, link) => {
    const rates = ratesOf(run, link);
    const streams = KINDS.map((kind, i) =>
      stream(run, scale, rates[kind], MARKS[kind], link * KINDS.length + i),
    );
    const ends = [layout.cards[from], layout.cards[to]] as [Rect, Rect];
    return {
      link,
      ends,
      way: wayOf(layout, from, to),
      streams,
      crossingS,
      lagS: from === SWITCH ? crossingS : 0,
    };
  });
}

/** When nothing moves: one mark for each kind that a lane carries and, if there is room, an arrow. */
export function paintCargo(context: Context, palette: Palette, flows: Flow[], radius: number): void {
  for (const { active, visible, length } of flows) {
    const laden = active.filter(({ shape }) => shape !== MARKS.request.shape);
    const marks = laden.length > 0 ? laden : active;
    if (marks.length === 0) continue;
    const arrow = length >= (marks.length + 1) * radius * 3;
    const places = marks.length + Number(arrow);
    const pitch = Math.min(radius * 4, length / places);
    const at = (place: number) => along(visible, length / 2 + (place - (places - 1) / 2) * pitch);
    for (const [place, mark] of marks.entries()) paintMark(context, palette, mark, at(place), radius);
    if (!arrow) continue;
    const { x, y, angle } = at(marks.length);
    context.beginPath();
    for (const turn of [1.9, 0, -1.9])
      context.lineTo(x + radius * Math.cos(angle + turn), y + radius * Math.sin(angle + turn));
    Object.assign(context, { lineWidth: 1.5, strokeStyle: palette.muted });
    context.stroke();
  }
}
