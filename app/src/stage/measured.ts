// A measured machine on stage, whether from a trace, from counters or from a running host.
import type { Basis, MachineView } from "../engine/generated";
import { diagramOf, Run } from "../state/run";
import type { Selection } from "../state/selection";
import { fillBox, inset, type Rect } from "../ui/canvas";
import type { Size } from "../ui/useSize";
import { bar, caption, type Room } from "./cardParts";
import { trafficScale } from "./dots";
import { paintLanes } from "./flows";
import { nodeName } from "./machine/groups";
import { type Layout, layOut } from "./machine/layout";
import { wiring } from "./machine/wiring";
import { dotsOrArrows } from "./marks";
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

/** Frames that were not computed by the engine, a second each. `rates` has each frame's events on each link. */
export function measuredRun(machine: MachineView, basis: Basis, duration_s: number, rates: number[][]): Run {
  const values = Float32Array.from(
    rates.flatMap((frame) => machine.links.map((_, link) => frame[link] ?? 0)),
  );
  const frames = {
    frame_s: 1,
    count: rates.length,
    metrics: [],
    node_fields: [],
    link_fields: ["events_per_s"],
    values: { offset: 0, length: values.length },
  };
  const result = { duration_s, failure: null, metrics: {}, basis, frames, events: [] };
  return new Run("", result, values, diagramOf(machine));
}

export function measuredScenery(
  machine: MachineView,
  layout: Layout,
  run: Run,
  paintCard: (scene: Scene, node: number, card: Rect) => void,
  selection?: Selection,
): Scenery {
  const scale = trafficScale({ lanes: [{ run }] });
  return {
    cards: layout.cards,
    name: (node) => nodeName(machine, node),
    scale,
    ...wiring(machine, layout, run, scale, selection),
    frameAt: (time) => run.frameAt(time),
    paintBoard(scene, flows) {
      paintLanes(scene, flows);
      for (const [node, card] of layout.cards.entries()) paintCard(scene, node, card);
    },
    paintTraffic: dotsOrArrows(run),
  };
}

/** Wordings come longest first, and the first that fits is written. */
export interface CardLine {
  name?: string[];
  value?: string[];
  gauge?: { share: number; colour: string };
  meaning?: string;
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

/** As many as fit, and says whether that was all. If none does, the first one's gauge stays. */
export function paintLines(scene: Scene, room: Room, lines: CardLine[]): boolean {
  room.takeTop(2);
  for (const [index, { name, value, gauge, meaning }] of lines.entries()) {
    const wordsHeight = value ? LINE : 3;
    if (wordsHeight + (gauge ? GAUGE + 3 : 0) > room.free.h + 5) {
      if (index === 0 && gauge) bar(scene, room.takeBottom(2), gauge.share, gauge.colour);
      return false;
    }
    const words = room.takeTop(wordsHeight);
    if (value) caption(scene, words, name ?? [], value, meaning);
    if (gauge) bar(scene, room.takeTop(GAUGE, 3), gauge.share, gauge.colour);
  }
  room.takeTop(6);
  return true;
}
