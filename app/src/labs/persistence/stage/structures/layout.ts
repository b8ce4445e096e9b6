// Stacks the picture's bands: working memory, the CPU's cache and the device. In design pixels, before `scale`.
import { range } from "d3";
import type { StructureRow } from "../../../../engine/generated";
import { clamp } from "../../../../ui/canvas";
import type { Size } from "../../../../ui/useSize";
import { type Arrow, arrowsOf } from "./arrows";
import { type Copy, cacheWidth, placeCopies } from "./cache";
import { type PlacedRow, placeRows, widthNeeded } from "./rows";
import { CELL_HEIGHT } from "./spacing";

/** The rows' names stand left of this. */
export const LEFT = 92;
export const MARGIN = 6;
const TITLE = 21;
const COPY_NAME = 16;
const BAND_GAP = 5;
const ROW_GAP = 5;
const ARROW_ROOM = 15;
/** The most by which spare height widens the gaps. */
const MOST_STRETCH = 3.2;
/** The scale leaves room for this much, so that it stays the same while a few blocks come and go. */
const USUAL_WIDTH = 420;
const LARGEST_SCALE = 1.6;
/** Any smaller, the words could not be read, so the picture scrolls. Where all type is larger, it may shrink more. */
const SMALLEST_SCALE = 0.72;

export interface Band {
  kind: "working" | "cache" | "device";
  y: number;
  height: number;
}

export interface StackedRow extends PlacedRow {
  y: number;
}

export interface Layout {
  width: number;
  height: number;
  scale: number;
  bands: Band[];
  rows: StackedRow[];
  copies: Copy[];
  arrows: Arrow[];
}

function stack(rows: PlacedRow[], stretch: number) {
  const [bands, stacked]: [Band[], StackedRow[]] = [[], []];
  let y = 0;
  const band = (kind: Band["kind"], fill: () => void) => {
    const top = y;
    // The cache has no rows to name, so its title stands beside its cells.
    y += (kind === "cache" ? COPY_NAME : TITLE) + (stretch - 1) * 3;
    fill();
    y += MARGIN + (stretch - 1) * 3;
    bands.push({ kind, y: top, height: y - top });
    y += BAND_GAP;
  };
  const fillWith = (own: PlacedRow[]) => () => {
    for (const placed of own) {
      const blocks = placed.blocks.map((one) => ({
        ...one,
        cells: one.cells.map((cell) => ({ ...cell, y: cell.y + y })),
      }));
      stacked.push({ ...placed, blocks, y });
      y += placed.height;
      // Trees and the undo log keep their room while they are empty, so that the rows stay still.
      const next = own[own.indexOf(placed) + 1];
      if (next) y += stretch * (next.row.sequential ? ROW_GAP : ARROW_ROOM);
    }
  };
  const working = rows.filter(({ row }) => row.volatile);
  let copiesY = 0;
  if (working.length > 0) band("working", fillWith(working));
  band("cache", () => {
    copiesY = y;
    y += CELL_HEIGHT;
  });
  band("device", fillWith(rows.filter(({ row }) => !row.volatile)));
  return { bands, rows: stacked, copiesY, height: y - BAND_GAP };
}

const onDevice = (rows: PlacedRow[]) => rows.flatMap(({ row, blocks }) => (row.volatile ? [] : blocks));

export function layOut(rows: StructureRow[], room: Size): Layout {
  const placeIn = (width: number) => placeRows(rows, LEFT, width - MARGIN);
  const least = Math.max(
    LEFT + widthNeeded(rows) + MARGIN,
    LEFT + cacheWidth(onDevice(placeRows(rows, LEFT, Infinity))) + MARGIN,
  );
  // A smaller scale makes the rows longer, so that files wrap less and the picture is lower too.
  const fits = (scale: number) =>
    Math.max(least, USUAL_WIDTH) * scale <= room.width &&
    stack(placeIn(room.width / scale), 1).height * scale <= room.height;
  const smallest = SMALLEST_SCALE / Math.min(room.zoom, 1.1);
  const scale = range(LARGEST_SCALE, smallest, -0.02).find(fits) ?? smallest;
  const width = Math.max(least, room.width / scale);
  const placed = placeRows(rows, LEFT, width - MARGIN, least * scale > room.width);
  const [tight = 0, loose = 0] = [1, 2].map((stretch) => stack(placed, stretch).height);
  const stacked = stack(placed, clamp(1 + (room.height / scale - tight) / (loose - tight), 1, MOST_STRETCH));
  const copies = placeCopies(onDevice(stacked.rows), LEFT, width - MARGIN, stacked.copiesY);
  return { ...stacked, width, scale, copies, arrows: arrowsOf(stacked.rows) };
}
