// Where the cards and links go, at each level of zoom.
import { max, range } from "d3";
import type { MachineView } from "../../../engine/generated";
import { endsOf } from "../../../stage/flows";
import { layOut } from "../../../stage/machine/layout";
import { route } from "../../../stage/machine/routes";
import type { Polyline } from "../../../stage/polyline";
import { cellsOf } from "../../../stage/scene";
import { centre, clamp, inset, type Point, type Rect } from "../../../ui/canvas";
import { idRanges, serverIds } from "../vms";
import type { Zoom } from "./zoom";

export interface Frame extends Rect {
  /** The first that fits is written. */
  labels: string[];
  /** Set if it stands for a server that can be zoomed into. */
  server?: number;
}

export interface Floor {
  /** By node index. A node out of sight has no area. */
  cards: Rect[];
  frames: Frame[];
  /** By link index, for those in sight. */
  ways: Map<number, { ends: [Rect, Rect]; way: Polyline }>;
  widestLane: number;
}

const HIDDEN: Rect = { x: -1, y: -1, w: 0, h: 0 };
export const TITLE_HEIGHT = 17;
const PADDING = 4;
const CARD_GAP = 3;

/** The number of columns that makes `count` cells largest, for cells that are best `aspect` times as wide as high. */
export function bestColumns(count: number, { w, h }: Rect, aspect = 1): number {
  const size = (columns: number) =>
    Math.min(w / columns / aspect, h / Math.ceil(count / columns)) * (count % columns === 0 ? 1 : 0.85);
  return range(1, count + 1).reduce((best, columns) => (size(columns) > size(best) ? columns : best), 1);
}

const flipped = <T extends Point & Partial<Rect>>(r: T): T => ({ ...r, x: r.y, y: r.x, w: r.h, h: r.w });

/** If the links make the servers a torus of two rows or more, how many there are to a row. */
function ringLength(count: number, links: number[][]): number | undefined {
  const fits =
    (columns: number) =>
    ([a = 0, b = 0]: number[]) => {
      const apart = Math.abs(a - b);
      return Math.floor(a / columns) === Math.floor(b / columns)
        ? apart <= 1 || apart === columns - 1
        : apart === columns;
    };
  return range(Math.ceil(Math.sqrt(count)), count).find(
    (columns) => count % columns === 0 && links.every(fits(columns)),
  );
}

/** Servers in rows. A link that skips its neighbours in the first or last row goes round the outside, as on a torus. */
function torus(machine: MachineView, stage: Rect): Floor {
  const ids = serverIds(machine);
  // An upright stage gets the same picture, turned, so that neighbours stay neighbours.
  const upright = stage.h > stage.w;
  const turned = <T extends Point>(each: T) => (upright ? flipped(each) : each);
  const area = turned(stage);
  const gap = clamp(Math.min(area.w, area.h) * 0.085, 8, 44) * Math.min(1, Math.sqrt(6 / ids.length));
  const rim = gap * 0.62;
  const inner = { ...area, y: area.y + rim, h: area.h - 2 * rim };
  const between = machine.links.map((link) =>
    [link.from, link.to].map((node) => ids.indexOf(machine.nodes[node]?.server ?? 0)),
  );
  const columns = ringLength(ids.length, between) ?? bestColumns(ids.length, inner, 1.15);
  const boxes = cellsOf(inner, ids.length, columns, gap);
  const cards = machine.nodes.map(() => HIDDEN);
  const members = ids.map((id) =>
    range(machine.nodes.length).filter((node) => machine.nodes[node]?.server === id),
  );
  const most = max(members, (nodes) => nodes.length) ?? 1;
  const frames = boxes.map(turned).map((box, index): Frame => {
    const nodes = members[index] ?? [];
    const title = box.h > 3 * TITLE_HEIGHT ? TITLE_HEIGHT - PADDING : 0;
    const room = inset({ ...box, y: box.y + title, h: box.h - title }, PADDING);
    const cells = cellsOf(room, most, bestColumns(most, room), CARD_GAP);
    for (const [at, node] of nodes.entries()) cards[node] = cells[at] ?? HIDDEN;
    const [name, own] = [`Server ${ids[index]}`, idRanges(nodes.map((node) => machine.nodes[node]?.id ?? 0))];
    return {
      ...box,
      server: ids[index],
      labels: title ? [`${name} · ${own}`, name, `S${ids[index]}`] : [],
    };
  });
  const wayBetween = (from: number, to: number): Polyline => {
    const [a, b] = [centre(boxes[from] ?? HIDDEN), centre(boxes[to] ?? HIDDEN)];
    if (a.y !== b.y || Math.abs(from - to) === 1) return [a, b];
    const y = a.y < centre(area).y + 1 ? area.y + rim * 0.4 : area.y + area.h - rim * 0.4;
    return [a, { x: a.x, y }, { x: b.x, y }, b];
  };
  const ways: Floor["ways"] = new Map();
  for (const [link, [from = 0, to = 0]] of between.entries()) {
    if (from !== to)
      ways.set(link, {
        ends: endsOf(frames, from, to),
        way: wayBetween(from, to).map(turned),
      });
  }
  return { cards, frames, ways, widestLane: clamp(rim * 0.3, 2.5, 8) };
}

/** One server is laid out as a machine of its own. */
function server(machine: MachineView, id: number, stage: Rect): Floor {
  const nodes = range(machine.nodes.length).filter((node) => machine.nodes[node]?.server === id);
  const links = [...machine.links.entries()]
    .map(([index, link]) => ({ ...link, index, from: nodes.indexOf(link.from), to: nodes.indexOf(link.to) }))
    .filter(({ from, to }) => from >= 0 && to >= 0);
  const layout = layOut(
    { ...machine, nodes: machine.nodes.filter((node) => node.server === id), links },
    stage,
  );
  const wayOf = ({ index, from, to }: (typeof links)[number]) =>
    [index, { ends: endsOf(layout.cards, from, to), way: route(layout, from, to) }] as const;
  return {
    cards: machine.nodes.map((_, node) => layout.cards[nodes.indexOf(node)] ?? HIDDEN),
    frames: layout.frames.map((frame) => ({ ...frame, labels: layout.grid.title > 0 ? [frame.label] : [] })),
    ways: new Map(links.map(wayOf)),
    widestLane: clamp(Math.min(layout.grid.x.gap || 99, layout.grid.y.gap || 99) * 0.3, 2.5, 12),
  };
}

export function floorOf(machine: MachineView, zoom: Zoom, stage: Rect): Floor {
  if (zoom.server === undefined) return torus(machine, stage);
  if (zoom.node === undefined) return server(machine, zoom.server, stage);
  const cards = machine.nodes.map((_, node) => (node === zoom.node ? stage : HIDDEN));
  return { cards, frames: [], ways: new Map(), widestLane: 0 };
}
