// A two-line note beside a card or a lane, in a place that covers nothing.
import { contains, fillBox, inset, overlap, type Rect, strokeBox, write } from "../ui/canvas";
import type { Flow } from "./flows";
import { crosses, segments } from "./polyline";
import type { Scene } from "./scene";

const BOX = { w: 94, h: 38 };
const STEM = 8;

/** A box beside the anchor that covers no card and no other link, if there is room for one. */
export function placeCallout(anchor: Rect, cards: Rect[], flows: Flow[], stage: Rect) {
  const [right, left] = [anchor.x + anchor.w + STEM, anchor.x - STEM - BOX.w];
  const [above, below] = [anchor.y - STEM - BOX.h, anchor.y + anchor.h + STEM];
  const middle = anchor.x + (anchor.w - BOX.w) / 2;
  const levels =
    anchor.h > BOX.h ? [anchor.y, anchor.y + anchor.h - BOX.h] : [anchor.y + (anchor.h - BOX.h) / 2];
  const places = [
    ...levels.flatMap((y) => [
      { x: right, y },
      { x: left, y },
    ]),
    { x: middle, y: above },
    { x: middle, y: below },
  ];
  const isFree = (box: Rect) =>
    contains(stage, box) &&
    contains(stage, { x: box.x + box.w, y: box.y + box.h }) &&
    !cards.some((card) => overlap(card, box)) &&
    !flows.some((flow) =>
      segments(flow.visible).some(([a, b]) => crosses(a, b, inset(box, -flow.width / 2))),
    );
  const box = places.map((place) => ({ ...place, ...BOX })).find(isFree);
  return box ? { box, anchor } : null;
}

export function paintCallout(
  scene: Scene,
  { box, anchor }: { box: Rect; anchor: Rect },
  lines: [string, string],
): void {
  const { context, palette } = scene;
  const colour = palette.hot;
  const [x, y] = [box.x + box.w / 2, box.y + box.h / 2];
  const beside = box.x > anchor.x + anchor.w || box.x + box.w < anchor.x;
  const stem = beside
    ? { x: box.x > anchor.x ? box.x - STEM : box.x + box.w, y: y - 0.75, w: STEM, h: 1.5 }
    : { x: x - 0.75, y: box.y > anchor.y ? box.y - STEM : box.y + box.h, w: 1.5, h: STEM };
  fillBox(context, stem, 0, colour);
  fillBox(context, box, 7, palette.panel);
  strokeBox(context, box, 7, colour, 1.25);
  const style = { weight: 600, align: "center", colour } as const;
  write(scene, lines[0], { x, y: y - 8 }, style);
  write(scene, lines[1], { x, y: y + 8 }, style);
}
