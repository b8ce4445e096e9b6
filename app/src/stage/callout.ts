// The longest queue of the moment, and a free place to say so.
import type { MachineView } from "../engine/generated";
import type { Run } from "../state/run";
import { contains, fillBox, inset, overlap, type Rect, strokeBox, write } from "../ui/canvas";
import { quantity } from "../ui/format";
import type { Flow } from "./flows";
import { linkName, nodeName } from "./groups";
import type { Layout } from "./layout";
import { along, crosses, segments } from "./polyline";
import type { Scene } from "./scene";

/** Below this load a queue is not worth pointing at. */
const NOTABLE_BUSY_PCT = 70;
const BOX = { w: 94, h: 38 };
const STEM = 8;

export interface Queue {
  kind: "node" | "link";
  index: number;
  waitNs: number;
}

export function worstQueue(machine: MachineView, run: Run, frame: number): Queue | null {
  let worst: Queue | null = null;
  for (const [kind, count] of [
    ["node", machine.nodes.length],
    ["link", machine.links.length],
  ] as const) {
    for (let index = 0; index < count; index++) {
      const waitNs = run[kind](index, "wait_ns")(frame);
      const notable =
        waitNs > (worst?.waitNs ?? 1) && run[kind](index, "busy_pct")(frame) >= NOTABLE_BUSY_PCT;
      if (notable) worst = { kind, index, waitNs };
    }
  }
  return worst;
}

export function describeQueue(machine: MachineView, { kind, index, waitNs }: Queue): string {
  const name = kind === "node" ? nodeName(machine, index) : linkName(machine, index);
  return `${name}: requests wait ${quantity(waitNs, "ns")}`;
}

function anchorOf(queue: Queue, layout: Layout, flows: Flow[]): Rect | undefined {
  if (queue.kind === "node") return layout.cards[queue.index];
  const flow = flows.find(({ link }) => link === queue.index);
  return flow && inset({ ...along(flow.visible, flow.length / 2), w: 0, h: 0 }, -flow.width / 2);
}

/** A box beside the queue that covers no card and no other link, if there is room for one. */
export function placeCallout(queue: Queue, layout: Layout, flows: Flow[], stage: Rect) {
  const anchor = anchorOf(queue, layout, flows);
  if (!anchor) return null;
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
    !layout.cards.some((card) => overlap(card, box)) &&
    !flows.some((flow) =>
      segments(flow.visible).some(([a, b]) => crosses(a, b, inset(box, -flow.width / 2))),
    );
  const box = places.map((place) => ({ ...place, ...BOX })).find(isFree);
  return box ? { box, anchor } : null;
}

export function paintCallout({ context, palette }: Scene, queue: Queue, box: Rect, anchor: Rect): void {
  const [x, y] = [box.x + box.w / 2, box.y + box.h / 2];
  const beside = box.x > anchor.x + anchor.w || box.x + box.w < anchor.x;
  const stem = beside
    ? { x: box.x > anchor.x ? box.x - STEM : box.x + box.w, y: y - 0.75, w: STEM, h: 1.5 }
    : { x: x - 0.75, y: box.y > anchor.y ? box.y - STEM : box.y + box.h, w: 1.5, h: STEM };
  fillBox(context, stem, 0, palette.hot);
  fillBox(context, box, 7, palette.panel);
  strokeBox(context, box, 7, palette.hot, 1.25);
  const style = { weight: 600, align: "center", colour: palette.hot } as const;
  write(context, palette, "Requests wait", { x, y: y - 8 }, style);
  write(context, palette, `${quantity(queue.waitNs, "ns")} here`, { x, y: y + 8 }, style);
}
