import { range } from "d3";
import { expect, it } from "vitest";
import { contains, overlap, type Rect } from "../../../ui/canvas";
import { SWITCH } from "../setup";
import { layOutRack, wayOf } from "./layout";

const SIZES = [
  { width: 245, height: 220 },
  { width: 368, height: 330 },
  { width: 510, height: 280 },
  { width: 1300, height: 560 },
];

it.each(SIZES)(
  "holds 2 to 16 servers in $width × $height, each with a link that meets the switch",
  (size) => {
    const stage = { x: 0, y: 0, w: size.width, h: size.height };
    for (const servers of range(2, 17)) {
      const layout = layOutRack(size, servers);
      expect(layout.cards).toHaveLength(2 + servers);
      layout.cards.forEach((card, node) => {
        expect(Math.min(card.w, card.h)).toBeGreaterThanOrEqual(11);
        expect(contains(stage, card) && contains(stage, { x: card.x + card.w, y: card.y + card.h })).toBe(
          true,
        );
        expect(layout.cards.filter((other) => overlap(card, other))).toEqual([card]);
        if (node === SWITCH) return;
        const ends = [card, layout.cards[SWITCH]] as Rect[];
        expect(wayOf(layout, node, SWITCH).map((point, i) => contains(ends[i] as Rect, point))).toEqual([
          true,
          true,
        ]);
      });
    }
  },
);
