// Where the client, the switch and the servers go. The switch is a bar as long as the row of servers, so
// that every link is straight and none crosses another.

import { itemAt } from "../../../state/items";
import { centre, clamp, type Point, type Rect } from "../../../ui/canvas";
import { CLIENT, SWITCH } from "../setup";

const MARGIN = 12;
/** Narrower than this, the client goes above the servers instead of beside them. */
const LEAST_WIDTH_ACROSS = 400;
const WIDEST = 980;

export interface RackLayout {
  /** Whether traffic runs left and right. */
  across: boolean;
  /** By node index. */
  cards: Rect[];
  /** From one server to the next. */
  pitch: number;
}

/** Equal slots along a length, centred, each at most `most` long. */
function slots(from: number, length: number, count: number, most: number) {
  const gap = clamp((length / count) * 0.13, 2, 12);
  const pitch = Math.min(most + gap, (length + gap) / count);
  const first = from + (length + gap - count * pitch) / 2;
  return { pitch, size: pitch - gap, starts: Array.from({ length: count }, (_, i) => first + i * pitch) };
}

function layOutAcross(area: Rect, servers: number): RackLayout {
  const w = Math.min(area.w, WIDEST);
  const x = area.x + (area.w - w) / 2;
  const [clientW, serverW, switchW] = [w * 0.34, clamp(w * 0.28, 126, 230), 22];
  const lane = (w - clientW - serverW - switchW) / 2;
  const { pitch, size, starts } = slots(area.y, area.h, servers, 124);
  const h = Math.min(area.h, 440);
  const [top = 0] = starts;
  const cards = [
    { x, y: area.y + (area.h - h) / 2, w: clientW, h },
    { x: x + clientW + lane, y: top, w: switchW, h: pitch * (servers - 1) + size },
    ...starts.map((y) => ({ x: x + w - serverW, y, w: serverW, h: size })),
  ];
  return { across: true, cards, pitch };
}

function layOutDown(area: Rect, servers: number): RackLayout {
  const [clientH, serverH, switchH] = [area.h * 0.35, clamp(area.h * 0.23, 44, 96), 16];
  const lane = (area.h - clientH - serverH - switchH) / 2;
  const { pitch, size, starts } = slots(area.x, area.w, servers, 200);
  const cards = [
    { ...area, h: clientH },
    { ...area, y: area.y + clientH + lane, h: switchH },
    ...starts.map((x) => ({ x, y: area.y + area.h - serverH, w: size, h: serverH })),
  ];
  return { across: false, cards, pitch };
}

export function layOutRack(size: { width: number; height: number }, servers: number): RackLayout {
  const area = { x: MARGIN, y: MARGIN - 4, w: size.width - 2 * MARGIN, h: size.height - 2 * MARGIN + 2 };
  return size.width >= LEAST_WIDTH_ACROSS ? layOutAcross(area, servers) : layOutDown(area, servers);
}

/** A link's way, from inside one card to inside the other. The two directions keep to their own sides. */
export function wayOf({ across, cards, pitch }: RackLayout, from: number, to: number): Point[] {
  const far = from === SWITCH ? to : from;
  const [end, hub] = [centre(itemAt(cards, far)), centre(itemAt(cards, SWITCH))];
  const outward = from === CLIENT || to > SWITCH;
  const aside = (outward ? 1 : -1) * (far === CLIENT ? 7 : clamp(pitch * 0.12 - 1.5, 0.5, 4));
  const way = across
    ? [end.x, hub.x].map((x) => ({ x, y: end.y + aside }))
    : [end.y, hub.y].map((y) => ({ x: end.x - aside, y }));
  return from === SWITCH ? way.reverse() : way;
}
