// Where the sockets and global memory go. Memory is a bar as long as the rows of sockets beside it, so that
// every link is straight and none crosses another.
import { greatest, range } from "d3";
import { itemAt } from "../../../state/items";
import { centre, clamp, type Point, type Rect } from "../../../ui/canvas";

const MARGIN = { side: 12, top: 8, bottom: 14 };
const LARGEST_CARD = { w: 380, h: 280 };
/** A card's best width for its height. */
const CARD_SHAPE = 1.25;
/** An upright bar turns its words on their side, so it must earn its place. */
const UPRIGHT_HANDICAP = 0.7;

export interface FabricLayout {
  /** Whether the bar stands between two columns. */
  upright: boolean;
  /** By node index: the sockets, then global memory. */
  cards: Rect[];
  /** The length of a link. */
  reach: number;
}

/** The bar lies across, with sockets above it, or above and below. */
function inRows(area: Rect, sockets: number, rows: 1 | 2): FabricLayout {
  const columns = Math.ceil(sockets / rows);
  const gap = clamp((area.w / columns) * 0.08, 3, 16);
  const w = Math.min(LARGEST_CARD.w, (area.w + gap) / columns - gap);
  const bar = clamp(area.h * 0.1, 22, 40);
  const reach = clamp(area.h * (rows === 1 ? 0.2 : 0.105), 18, 84);
  const h = Math.min(LARGEST_CARD.h, (area.h - bar) / rows - reach);
  const top = area.y + (area.h - bar - rows * (h + reach)) / 2;
  const row = (count: number, y: number) => {
    const left = area.x + (area.w + gap - count * (w + gap)) / 2;
    return range(count).map((i) => ({ x: left + i * (w + gap), y, w, h }));
  };
  const length = columns * (w + gap) - gap;
  const memory = { x: area.x + (area.w - length) / 2, y: top + h + reach, w: length, h: bar };
  const cards = [...row(columns, top), ...row(sockets - columns, memory.y + bar + reach), memory];
  return { upright: false, cards, reach };
}

const turned = ({ x, y, w, h }: Rect): Rect => ({ x: y, y: x, w: h, h: w });

export function layOutFabric(
  { width, height }: { width: number; height: number },
  sockets: number,
): FabricLayout {
  const area = {
    x: MARGIN.side,
    y: MARGIN.top,
    w: width - 2 * MARGIN.side,
    h: height - MARGIN.top - MARGIN.bottom,
  };
  const single = inRows(area, sockets, 1);
  if (sockets <= 2) return single;
  const columns = inRows(turned(area), sockets, 2);
  const choices = [
    single,
    inRows(area, sockets, 2),
    { ...columns, upright: true, cards: columns.cards.map(turned) },
  ];
  const merit = ({ upright, cards }: FabricLayout) => {
    const { w, h } = itemAt(cards, 0);
    return Math.min(w / CARD_SHAPE, h) * (upright ? UPRIGHT_HANDICAP : 1);
  };
  return greatest(choices, merit) ?? single;
}

/** From inside a socket straight into global memory. */
export function wayOf({ upright, cards }: FabricLayout, socket: number): [Point, Point] {
  const [from, to] = [centre(itemAt(cards, socket)), centre(itemAt(cards, -1))];
  return [from, upright ? { x: to.x, y: from.y } : { x: from.x, y: to.y }];
}
