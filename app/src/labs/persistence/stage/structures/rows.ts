// Places the blocks of each row from left to right, with a parent above the middle of its children.
import { max, mean, sum } from "d3";
import type { BlockView, StructureCell, StructureRow } from "../../../../engine/generated";
import type { Rect } from "../../../../ui/canvas";
import { CELL_HEIGHT, cellWidth, packedWidth, spread, type Wish } from "./spacing";

const BLOCK_GAP = 6;
/** Between blocks of several cells, which would otherwise read as one. */
const NODE_GAP = 13;
/** Between neighbours that an arrow joins. */
const ARROW_GAP = 18;
const LINE_GAP = 3;
/** A slot whose bytes are not there yet. */
const BLANK = "      ";

export interface PlacedCell extends Rect {
  cell: StructureCell;
}

export interface PlacedBlock {
  block: BlockView;
  cells: PlacedCell[];
}

/** Its cells' `y` counts from its own top. */
export interface PlacedRow {
  row: StructureRow;
  blocks: PlacedBlock[];
  height: number;
}

const targetsOf = ({ cells }: BlockView) =>
  cells.flatMap(({ seen, durable }) =>
    [seen?.target, durable?.target].filter((at) => typeof at === "number"),
  );

/** As wide as the longer of its two versions, so that it stays still when a store arrives. */
const widthOf = ({ seen, durable }: StructureCell) =>
  Math.max(cellWidth(seen?.text ?? BLANK), cellWidth(durable?.text ?? ""));

export const middleOf = ({ cells }: { cells: Rect[] }) =>
  (Math.min(...cells.map(({ x }) => x)) + Math.max(...cells.map(({ x, w }) => x + w))) / 2;

const wishesOf = ({ blocks, sequential }: StructureRow): Wish[] =>
  blocks.map((block, i) => ({
    width: sum(block.cells, widthOf),
    gap:
      sequential || blocks.slice(0, i).flatMap(targetsOf).includes(block.address)
        ? ARROW_GAP
        : (blocks[i - 1]?.cells.length ?? 1) > 1
          ? NODE_GAP
          : BLOCK_GAP,
  }));

/** Files wrap, so they need no more than the others take. */
export const widthNeeded = (rows: StructureRow[]) =>
  max(rows, (row) => (row.sequential ? 0 : packedWidth(wishesOf(row)))) ?? 0;

function placeRow(
  row: StructureRow,
  below: Map<number, PlacedBlock>,
  left: number,
  right: number,
  scrolls: boolean,
): PlacedRow {
  const wishes = wishesOf(row).map((wish, i) => {
    const block = row.blocks[i];
    const children = (block ? targetsOf(block) : []).flatMap((address) => below.get(address) ?? []);
    if (row.sequential || children.length === 0) return wish;
    // In a picture that scrolls, the middle of a tree may be out of sight, and its root with it.
    const start = Math.min(...children.map(({ cells }) => cells[0]?.x ?? left));
    return { ...wish, middle: scrolls ? start + wish.width / 2 : mean(children, middleOf) };
  });
  const starts = spread(wishes, left, right);
  let y = 0;
  const blocks = row.blocks.map((block, i) => {
    const start = starts[i] ?? left;
    let x = start;
    const cells = block.cells.map((cell) => {
      const w = widthOf(cell);
      if (row.sequential && x > start && x + w > right) [x, y] = [start, y + CELL_HEIGHT + LINE_GAP];
      x += w;
      return { cell, x: x - w, y, w, h: CELL_HEIGHT };
    });
    return { block, cells };
  });
  return { row, blocks, height: y + CELL_HEIGHT };
}

export function placeRows(rows: StructureRow[], left: number, right: number, scrolls = false): PlacedRow[] {
  const below = new Map<number, PlacedBlock>();
  const upwards = rows.toReversed().map((row) => {
    const placed = placeRow(row, below, left, right, scrolls);
    for (const each of placed.blocks) below.set(each.block.address, each);
    return placed;
  });
  return upwards.reverse();
}
