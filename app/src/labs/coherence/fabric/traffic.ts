// What crosses the links. Messages are far fewer than lines, so each kind has its own scale.
import { range } from "d3";
import { trafficScale } from "../../../stage/dots";
import type { Wire } from "../../../stage/flows";
import { type Mark, stream } from "../../../stage/marks";
import { keepRight } from "../../../stage/polyline";
import { itemAt } from "../../../state/items";
import type { Run } from "../../../state/run";
import type { Picture } from "../../../state/session";
import { clamp } from "../../../ui/canvas";
import { linksOf } from "../setup";
import { type FabricLayout, wayOf } from "./layout";

export const TRAFFIC: (Mark & { noun: string; field: string })[] = [
  { noun: "cache line", field: "lines_per_s", shape: "square", colour: (palette) => palette.data },
  { noun: "message", field: "messages_per_s", shape: "diamond", colour: (palette) => palette.message },
];

export function wiresOf(
  picture: Picture,
  run: Run,
  layout: FabricLayout,
  crossingS: number,
  stepped: boolean,
): Wire[] {
  const memory = itemAt(layout.cards, -1);
  const { w, h } = itemAt(layout.cards, 0);
  const apart = clamp((layout.upright ? h : w) * 0.04 - 0.6, 0, 3);
  const kinds = TRAFFIC.map((mark) => ({ mark, scale: trafficScale(picture, stepped, mark.field) }));
  const wire = (link: number, ends: Wire["ends"], way: Wire["way"]): Wire => ({
    link,
    ends,
    way: keepRight(way, apart),
    streams: kinds.map(({ mark, scale }, i) =>
      stream(run, scale, run.link(link, mark.field), mark, 2 * link + i),
    ),
    crossingS,
  });
  return range(layout.cards.length - 1).flatMap((socket) => {
    const [card, way] = [itemAt(layout.cards, socket), wayOf(layout, socket)];
    const { out, back } = linksOf(socket);
    return [wire(out, [card, memory], way), wire(back, [memory, card], way.toReversed())];
  });
}
