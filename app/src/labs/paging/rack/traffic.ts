// The rack's packets, by what they carry.
import type { Diagram } from "../../../engine/generated";
import type { TrafficScale } from "../../../stage/dots";
import { endsOf, type Wire } from "../../../stage/flows";
import { type Mark, stream } from "../../../stage/marks";
import type { Run, Series } from "../../../state/run";
import { SWITCH } from "../setup";
import { type RackLayout, wayOf } from "./layout";

export const MARKS = {
  request: { shape: "speck", colour: (palette) => palette.muted },
  data: { shape: "square", colour: (palette) => palette.data },
  parity: { shape: "diamond", colour: (palette) => palette.parity },
  rebuild: { shape: "cross", colour: (palette) => palette.rebuild },
} satisfies Record<string, Mark>;

const KINDS = ["request", "data", "parity", "rebuild"] as const;

/** A journey is two hops, and the rack's lanes are short. */
const HOP_SHARE = 0.55;

export function ratesOf(run: Run, link: number): Record<keyof typeof MARKS, Series> {
  const rate = (kind: string) => run.link(link, `${kind}_per_s`);
  const [all, data, parity, rebuild] = [rate("events"), rate("data"), rate("parity"), rate("rebuild")];
  const request: Series = (frame) => Math.max(0, all(frame) - data(frame) - parity(frame) - rebuild(frame));
  return { request, data, parity, rebuild };
}

export function wiresOf({ links }: Diagram, layout: RackLayout, run: Run, scale: TrafficScale): Wire[] {
  const crossingS = scale.crossingS * HOP_SHARE;
  return links.map(({ from, to }, link) => {
    const rates = ratesOf(run, link);
    const streams = KINDS.map((kind, i) =>
      stream(run, scale, rates[kind], MARKS[kind], link * KINDS.length + i),
    );
    const ends = endsOf(layout.cards, from, to);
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
