// The card of a NUMA node, on every page: its frame, its heading, and the tile that it shrinks to.
// What lies beneath the heading is the page's own.

import { machineOf } from "../state/session";
import { centre, clamp, fillBox, inset, type Lettering, type Rect, widthOf, write } from "../ui/canvas";
import { blankCard, cardRadius, type Edge, edgeCard, Room } from "./cardParts";
import { nodeName } from "./machine/groups";
import type { Scene } from "./scene";

export const CONTROLLER_BUSY =
  "How much of its capacity this node’s memory controller is using. Near 100%, requests queue.";

/** The width of "100%" in small type, with a gap before it. */
const LEAST_FIGURE = 38;

interface Gauge {
  share: number;
  colour?: string;
}

/** The number beside a node's name. */
interface Figure {
  text: string;
  meaning: string;
  /** The size of its type where there is room. */
  size: number;
  /** What it counts, longest wording first. */
  nouns?: string[];
}

interface NodeCard {
  /** Unless given, "Node" and its id. */
  name?: string;
  figure?: Figure;
  /** For a page whose colours stand for something other than nodes. */
  colourless?: boolean;
  /** Only a wide card spells out its name and its figure's noun, so that the figure has the room. */
  terse?: boolean;
  /** It stands out as the place of trouble. */
  hot?: boolean;
  /** Where it differs from the usual one. */
  edge?: Partial<Edge>;
  /** A card too small for words takes the colour of its load, and shows one gauge. */
  tile?: { busyPct?: number; gauge?: Gauge };
  /** The contents matter more than the heading, and get the whole card. */
  bare?: boolean;
  paintContents: (room: Room) => void;
}

function paintFigure(
  scene: Scene,
  figure: Figure,
  area: Rect,
  size: number,
  style: Lettering,
  withNoun: boolean,
): void {
  const { palette } = scene;
  const [right, { y }] = [area.x + area.w, centre(area)];
  const paint = (each: number, x: number) =>
    write(scene, figure.text, { x, y }, { ...style, size: each, room: area.w });
  // The figure shrinks a little to make room for its noun. All cards measure the same one, so that they agree.
  for (const each of withNoun ? [size, 16, 14].filter((smaller) => smaller <= size) : []) {
    const room = area.w - widthOf(scene, "99%", { ...style, size: each }) - 9;
    const small = { align: "right", size: 11, colour: palette.muted, room } as const;
    const noun = write(scene, figure.nouns ?? [], { x: right, y: y + 1.5 }, small);
    if (noun > 0) return void paint(figure.text === "100%" ? each - 3 : each, right - noun - 3);
  }
  // Smaller type is better than no figure.
  [size, size - 2, 12].some((each) => paint(each, right));
}

function paintHeading(
  scene: Scene,
  node: number,
  { name, figure, colourless, terse, hot }: NodeCard,
  area: Rect,
): void {
  const { context, palette } = scene;
  const machine = machineOf(scene);
  const { y } = centre(area);
  const wide = area.w >= 104 + 10 * String(machine.nodes.at(-1)?.id).length;
  const dot = wide ? 10 : area.w >= 64 ? 7 : 3;
  const tall = dot === 3 ? 10 : dot;
  if (!colourless)
    fillBox(context, { x: area.x, y: y - tall / 2, w: dot, h: tall }, dot / 2, palette.node(node));
  const [x, right] = [area.x + (colourless ? 0 : dot * 1.4 + 1.5), area.x + area.w];
  const id = `${machine.nodes[node]?.id}`;
  const full = name ?? nodeName(machine, node);
  const lettering = { size: wide ? 14 : 12, weight: 600 };
  const hasWords = wide || !terse;
  const hasRoom = hasWords && widthOf(scene, full, lettering) <= right - x - (figure ? LEAST_FIGURE : 0);
  const left = x + write(scene, hasRoom ? full : id, { x, y }, lettering) + 3;
  if (!figure?.text || area.w < 40) return;
  scene.hits.push({ ...area, meaning: figure.meaning });
  const size = wide && area.h >= figure.size - 4 ? figure.size : area.w >= 72 ? 14 : 12;
  const style = {
    weight: area.w >= 64 ? 700 : 400,
    align: "right",
    colour: hot ? palette.hot : palette.text,
  } as const;
  paintFigure(scene, figure, { ...area, x: left, w: right - left }, size, style, hasWords);
}

function paintTile(
  scene: Scene,
  node: number,
  { busyPct = 0, gauge }: NodeCard["tile"] = {},
  card: Rect,
): void {
  const { context, palette } = scene;
  const machine = machineOf(scene);
  const ink = busyPct > 0.5 ? palette.onLoad(busyPct) : palette.text;
  if (busyPct > 0.5) fillBox(context, card, cardRadius(card), palette.load(busyPct));
  const w = (card.w - 4) * Math.min(1, gauge?.share ?? 0);
  if (w > 0) fillBox(context, { x: card.x + 2, y: card.y + card.h - 4, w, h: 2 }, 0, gauge?.colour ?? ink);
  const style = { size: 11, weight: 600, align: "center", colour: ink, room: card.w } as const;
  if (card.h >= 14) write(scene, `${machine.nodes[node]?.id}`, centre(card), style);
}

export function paintNodeCard(scene: Scene, node: number, card: Rect, look: NodeCard): void {
  const { palette } = scene;
  const { hot, bare, paintContents } = look;
  blankCard(scene, node, card, hot ? palette.hot : undefined);
  if (bare) paintContents(new Room(inset(card, 1)));
  else if (card.w < 36 || card.h < 30) paintTile(scene, node, look.tile, card);
  else {
    const room = new Room(inset(card, clamp(Math.min(card.w, card.h) * 0.07, 4, 12)));
    paintHeading(scene, node, look, room.takeTop(clamp(card.h * 0.13, 12, 20)));
    paintContents(room);
  }
  const isSlow = machineOf(scene).nodes[node]?.slow_tier;
  const line = bare ? "transparent" : isSlow ? palette.lineStrong : palette.line;
  const edge = { colour: hot ? palette.hot : line, width: hot ? 2 : 1, dashed: isSlow, ...look.edge };
  // A bare card's edge keeps off its contents.
  edgeCard(scene, node, bare && edge.colour !== line ? inset(card, -0.75) : card, edge);
}
