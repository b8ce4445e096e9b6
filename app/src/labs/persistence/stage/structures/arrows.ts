// Each pointer as a curve from its cell to the block that it names.
import type { CellContent, StructureCellState } from "../../../../engine/generated";
import { centre, clamp, type Point, type Rect } from "../../../../ui/canvas";
import type { PlacedBlock, PlacedCell, PlacedRow } from "./rows";

const HEAD = 5.5;
const STUB = 9;
/** How far an arrow dips to pass a block of its own row. */
const DIP = 13;

export interface Arrow {
  id: string;
  /** The addresses of the two blocks. */
  from: number;
  to: number;
  /** A pointer that only the cache has is dirty or flushing. One that recovery would not find is unreached. */
  kind: StructureCellState | "unreached" | "dangling";
  start: Point;
  line: string;
  head: string;
}

function curve(start: Point, leaving: Point, arriving: Point, end: Point) {
  const length = Math.hypot(end.x - arriving.x, end.y - arriving.y) || 1;
  const [dx, dy] = [(HEAD * (end.x - arriving.x)) / length, (HEAD * (end.y - arriving.y)) / length];
  const base = { x: end.x - dx, y: end.y - dy };
  const xy = ({ x, y }: Point) => `${x},${y}`;
  const barb = (side: number) => xy({ x: base.x + side * dy, y: base.y - side * dx });
  return {
    start,
    line: `M${xy(start)}C${xy(leaving)} ${xy(arriving)} ${xy(base)}`,
    head: `M${xy(end)}L${barb(0.55)}L${barb(-0.55)}Z`,
  };
}

/** `others` are the outlines of all blocks, which an arrow along a row must not cross. */
function route(cell: Rect, target: Rect, others: Rect[]) {
  const { x, y } = centre(cell);
  if (cell.y === target.y) {
    const [start, end] = [
      { x: cell.x + cell.w, y },
      { x: target.x, y },
    ];
    const isInTheWay = (other: Rect) =>
      other.y === cell.y && other.x < end.x && other.x + other.w > start.x + 1;
    if (end.x > start.x && !others.some(isInTheWay)) return curve(start, start, start, end);
    const [bottom, toX] = [cell.y + cell.h, clamp(x, target.x + 10, target.x + target.w - 10)];
    const at = (x: number, below: number) => ({ x, y: bottom + below });
    return curve(at(x, 0), at(x, DIP), at(toX + Math.sign(x - toX) * DIP, DIP), at(toX, 0));
  }
  const isDown = target.y > cell.y;
  const start = { x, y: isDown ? cell.y + cell.h : cell.y };
  const margin = Math.min(target.w / 2, 18);
  const end = {
    x: clamp(x, target.x + margin, target.x + target.w - margin),
    y: isDown ? target.y : target.y + target.h,
  };
  const along = (share: number, rise: number) => ({
    x: start.x + share * (end.x - start.x),
    y: start.y + rise * (end.y - start.y),
  });
  return curve(start, along(0.2, 0.35), along(0.75, 0.5), end);
}

/** Of a file that wraps, the first line. */
function outline({ cells }: PlacedBlock): Rect | undefined {
  const [first] = cells;
  const last = cells.findLast(({ y }) => y === first?.y);
  return first && last && { x: first.x, y: first.y, w: last.x + last.w - first.x, h: first.h };
}

function pointersOf({ cell }: PlacedCell, volatile: boolean): [CellContent | null, Arrow["kind"]][] {
  const { seen, durable, state, reachable } = cell;
  if (volatile) return [[seen, state]];
  const onDevice: [CellContent | null, Arrow["kind"]] = [durable, reachable ? "safe" : "unreached"];
  return seen?.target === durable?.target ? [onDevice] : [onDevice, [seen, state]];
}

export function arrowsOf(rows: PlacedRow[]): Arrow[] {
  const outlines = new Map(
    rows.flatMap(({ blocks }) => blocks.map((one) => [one.block.address, outline(one)])),
  );
  const all = [...outlines.values()].filter((one) => one !== undefined);
  const arrows: Arrow[] = [];
  for (const { row, blocks } of rows)
    for (const { block, cells } of blocks)
      for (const [index, cell] of cells.entries())
        for (const [content, kind] of pointersOf(cell, row.volatile)) {
          if (typeof content?.target !== "number") continue;
          const ends = { id: `${block.address} ${index} ${kind}`, from: block.address, to: content.target };
          const target = outlines.get(content.target);
          const stub = { ...cell, y: cell.y + cell.h + STUB };
          if (target) arrows.push({ ...ends, kind, ...route(cell, target, all) });
          else if (kind === "safe" && !row.volatile)
            arrows.push({ ...ends, kind: "dangling", ...route(cell, stub, all) });
        }
  return arrows;
}
