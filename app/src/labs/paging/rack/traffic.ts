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
    const streams = (Object.keys(MARKS) as (keyof typeof MARKS)[]).map((kind, i) =>
      stream(run, scale, rates[kind], MARKS[kind], link * MARKS_PER_LINK + i),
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

const MARKS_PER_LINK = Object.keys(MARKS).length;

/** When nothing moves: one mark for each kind that a lane carries, and an arrow for its direction. */
export function paintCargo(context: Context, palette: Palette, flows: Flow[], radius: number): void {
  for (const { active, visible, length } of flows) {
    if (active.length === 0) continue;
    const pitch = Math.min(radius * 4.2, length / (active.length + 1.3));
    const at = (place: number) => along(visible, length / 2 + (place - active.length / 2) * pitch);
    for (const [place, mark] of active.entries()) paintMark(context, palette, mark, at(place), radius);
    const { x, y, angle } = at(active.length + 0.15);
    context.beginPath();
    for (const turn of [2.4, undefined, -2.4]) {
      const reach = turn === undefined ? 0 : radius * 1.5;
      context.lineTo(x + reach * Math.cos(angle + (turn ?? 0)), y + reach * Math.sin(angle + (turn ?? 0)));
    }
    Object.assign(context, { lineWidth: 1.5, strokeStyle: palette.text });
    context.stroke();
  }
}
