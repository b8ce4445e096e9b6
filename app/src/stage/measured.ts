// A measured machine on stage, whether from a trace, from counters or from a running host.
import type { MachineView } from "../engine/generated";
import type { Run } from "../state/run";
import type { Selection } from "../state/selection";
import { centre, clamp, fillBox, inset, type Rect, write } from "../ui/canvas";
import type { Size } from "../ui/useSize";
import { bar, blankCard, caption, edgeCard } from "./cardParts";
import { trafficScale } from "./dots";
import { type Layout, layOut } from "./machine/layout";
import { wiring } from "./machine/wiring";
import { paintArrows, paintDots } from "./marks";
import { packCells, type Scene } from "./scene";
import type { Scenery } from "./usePainting";

const LINE = 18;
const GAUGE = 5;

/** In the middle of the stage, and no larger than `most`, so that a roomy stage does not blow the cards up. */
export function centredLayout(machine: MachineView, size: Size, most: { w: number; h: number }): Layout {
  const room = inset({ x: 0, y: 0, w: size.width, h: size.height }, 6);
  const [w, h] = [Math.min(room.w, most.w), Math.min(room.h, most.h)];
  return layOut(machine, { x: room.x + (room.w - w) / 2, y: room.y + (room.h - h) / 2, w, h });
}

export function wiredScenery(
  machine: MachineView,
  layout: Layout,
  run: Run,
  selection?: Selection,
): Omit<Scenery, "name" | "frameAt" | "paintBoard"> {
  const scale = trafficScale({ lanes: [{ run }] });
  return {
    cards: layout.cards,
    scale,
    ...wiring(machine, layout, run, scale, selection),
    paintTraffic: (context, palette, flows, time, moving) =>
      moving
        ? paintDots(context, palette, flows, run.result.frames.frame_s, time)
        : paintArrows(context, palette, flows),
  };
}

/** Wordings come longest first, and the first that fits is written. */
export interface CardLine {
  name?: string[];
  value?: string[];
  gauge?: { share: number; colour: string };
  meaning?: string;
}

export interface CardFigures {
  name: string;
  /** Large, beside the name. */
  figure?: string;
  figureMeaning?: string;
  hot?: boolean;
  /** As many are shown as fit. A card too small for words keeps the first one's gauge. */
  lines: CardLine[];
}

const MOST_CELLS = 600;

/** A node's memory in cells. Each part ends at its share of the whole, and the rest is free. */
export function paintMemoryCells(
  { context, palette }: Scene,
  area: Rect,
  parts: { end: number; colour: string }[],
): void {
  const count = Math.min(MOST_CELLS, Math.floor(area.w / 11) * Math.floor(area.h / 11));
  const place = packCells(area, count);
  for (let cell = 0; cell < count; cell++)
    fillBox(
      context,
      place(cell),
      2,
      parts.find(({ end }) => (cell + 0.5) / count < end)?.colour ?? palette.well,
    );
}

/** Gives the room that is left beneath the lines. */
export function paintFigureCard(scene: Scene, node: number, card: Rect, figures: CardFigures): Rect {
  const { context, palette, machine } = scene;
  const { name, figure = "", figureMeaning, hot, lines } = figures;
  const id = `${machine.nodes[node]?.id}`;
  blankCard(scene, node, card, hot ? palette.hot : undefined);
  const edge = { colour: hot ? palette.hot : palette.line, width: hot ? 2 : 1 };
  edgeCard(scene, node, card, { ...edge, dashed: machine.nodes[node]?.slow_tier });
  const inner = inset(card, clamp(Math.min(card.w, card.h) * 0.07, 3, 12));
  const bottom = inner.y + inner.h;
  const thinGauge = () => {
    const { gauge } = lines[0] ?? {};
    if (gauge) bar(scene, { ...inner, y: bottom - 2, h: 2 }, gauge.share, gauge.colour);
    return { ...inner, h: 0 };
  };
  if (inner.w < 44 || inner.h < 22) {
    write(context, palette, id, centre(card), { size: 11, weight: 600, align: "center", room: card.w });
    return thinGauge();
  }
  const middle = inner.y + 7;
  fillBox(context, { x: inner.x, y: middle - 4, w: 8, h: 8 }, 4, palette.node(node));
  const large = { size: inner.w >= 110 ? 16 : 12, weight: 700, colour: hot ? palette.hot : palette.text };
  const used = write(
    context,
    palette,
    figure,
    { x: inner.x + inner.w, y: middle },
    { ...large, align: "right" },
  );
  if (figure && figureMeaning)
    scene.hits.push({
      x: inner.x + inner.w - used,
      y: middle - LINE / 2,
      w: used,
      h: LINE,
      meaning: figureMeaning,
    });
  write(
    context,
    palette,
    [name, id],
    { x: inner.x + 12, y: middle },
    { size: 13, weight: 600, room: inner.w - used - 14 },
  );
  let y = inner.y + 17;
  for (const [index, { name, value, gauge, meaning }] of lines.entries()) {
    const wordsHeight = value ? LINE : 3;
    const height = wordsHeight + (gauge ? GAUGE + 3 : 0);
    if (y + height > bottom + 5) return index === 0 ? thinGauge() : { ...inner, h: 0 };
    if (value) caption(scene, { ...inner, y, h: LINE }, name ?? [], value, meaning);
    if (gauge) bar(scene, { ...inner, y: y + wordsHeight, h: GAUGE }, gauge.share, gauge.colour);
    y += height;
  }
  return { ...inner, y: y + 6, h: bottom - y - 6 };
}
