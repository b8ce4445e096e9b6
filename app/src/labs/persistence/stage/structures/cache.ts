// Places the cache's copies of the cells that the device lacks, each as nearly as it can above its home.
import { sum } from "d3";
import type { StructureCell } from "../../../../engine/generated";
import { capitalised } from "../../../../ui/format";
import { middleOf, type PlacedBlock, type PlacedCell } from "./rows";
import { CELL_HEIGHT, cellWidth, packedWidth, spread, textWidth } from "./spacing";

const MOST_CELLS = 6;
const GAP = 10;

/** The cells of one block that are on their way to the device. */
export interface Copy {
  address: number;
  name: string;
  cells: PlacedCell[];
  /** Where they go. */
  homes: PlacedCell[];
}

export const isCached = ({ state }: StructureCell) => state !== "safe";

const widthOf = ({ seen }: StructureCell) => cellWidth(seen?.text ?? "");

/** A whole new file is too long to repeat. */
function shortened(cells: StructureCell[]): StructureCell[] {
  const next = cells[MOST_CELLS - 1];
  if (!next || cells.length <= MOST_CELLS) return cells;
  const rest = cells.slice(MOST_CELLS - 1);
  const seen = { text: `${rest.length} more`, target: null };
  return [...cells.slice(0, MOST_CELLS - 1), { ...next, seen, touched: rest.some(({ touched }) => touched) }];
}

function copiesOf(blocks: PlacedBlock[]) {
  const copies = blocks.flatMap(({ block, cells }) => {
    const homes = cells.filter(({ cell }) => isCached(cell));
    if (homes.length === 0) return [];
    const [shown, name] = [shortened(homes.map(({ cell }) => cell)), capitalised(block.name)];
    const width = Math.max(sum(shown, widthOf), 0.92 * textWidth(name));
    return {
      address: block.address,
      name,
      shown,
      homes,
      width,
      gap: GAP,
      middle: middleOf({ cells: homes }),
    };
  });
  return copies.sort((a, b) => a.middle - b.middle);
}

export const cacheWidth = (blocks: PlacedBlock[]) => packedWidth(copiesOf(blocks));

export function placeCopies(blocks: PlacedBlock[], left: number, right: number, y: number): Copy[] {
  const copies = copiesOf(blocks);
  const starts = spread(copies, left, right);
  return copies.map(({ address, name, shown, homes, width }, i) => {
    let x = (starts[i] ?? left) + (width - sum(shown, widthOf)) / 2;
    const cells = shown.map((cell) => {
      const w = widthOf(cell);
      x += w;
      return { cell, x: x - w, y, w, h: CELL_HEIGHT };
    });
    return { address, name, cells, homes };
  });
}
