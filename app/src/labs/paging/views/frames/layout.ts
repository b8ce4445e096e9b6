// Where the threads' slices and their frames lie.
import type { FrameView, SliceView } from "../../../../engine/generated";
import type { Rect } from "../../../../ui/canvas";

export type Item = { kind: "frame"; frame: FrameView } | { kind: "gap"; frames: number } | { kind: "free" };

/** A slice in at most `room` places: both ends of its order, a mark for what lies between, then free frames. */
export function itemsOf({ order, frames, used }: SliceView, room: number): Item[] {
  const skips = order.findIndex(({ rank }, i) => rank !== i);
  const items = (views: FrameView[]) => views.map((frame): Item => ({ kind: "frame", frame }));
  if (skips < 0 && order.length <= room) {
    const free = Math.min(frames - used, room - order.length);
    return [...items(order), ...Array.from({ length: free }, (): Item => ({ kind: "free" }))];
  }
  const head = Math.min(skips < 0 ? order.length : skips, Math.ceil((room - 1) / 2));
  const tail = Math.min(order.length - Math.max(head, skips), room - 1 - head);
  return [
    ...items(order.slice(0, head)),
    { kind: "gap", frames: used - head - tail },
    ...items(order.slice(order.length - tail)),
  ];
}

export interface Grid {
  /** Slices side by side, and beneath one another. */
  across: number;
  down: number;
  /** The width of a slice's label. */
  label: number;
  /** Of one slice. */
  columns: number;
  rows: number;
  /** The pitch of its places. */
  w: number;
  h: number;
}

interface Area {
  width: number;
  height: number;
}

const GUTTER = 10;
const SLICE_GAP = 0.2;
const LABEL = 22;
const SMALLEST = 7;
const LARGEST = 160;
/** Both ends and the mark between them. */
const FEWEST_PLACES = 3;

/** The grid with the largest places, each `aspect` times as wide as high. It has fewer than asked if they would be specks. */
export function gridFor({ width, height }: Area, slices: number, places: number, aspect: number): Grid {
  const label = slices > 1 ? LABEL : 0;
  const grids: Grid[] = [];
  for (let across = 1; across <= Math.min(slices, 8); across *= 2) {
    const down = Math.ceil(slices / across);
    for (let rows = 1; rows <= Math.min(places, 32); rows++) {
      const columns = Math.ceil(places / rows);
      const w = ((width - (across - 1) * GUTTER) / across - label) / columns;
      const h = height / (down * rows + (down - 1) * SLICE_GAP);
      grids.push({ across, down, label, columns, rows, w, h });
    }
  }
  const side = ({ w, h }: Grid) => Math.min(w / aspect, h, LARGEST);
  // A row that wraps is harder to follow, so it has to gain something.
  const merit = (grid: Grid) => side(grid) * (grid.rows === 1 ? 1.3 : 1);
  const best = grids.reduce((a, b) => (merit(b) > merit(a) ? b : a));
  if (side(best) < SMALLEST && places > FEWEST_PLACES)
    return gridFor({ width, height }, slices, Math.max(FEWEST_PLACES, Math.floor(places * 0.8)), aspect);
  const most = 1.5 * side(best);
  return { ...best, w: Math.min(best.w, most * aspect), h: Math.min(best.h, most, LARGEST) };
}

/** The grid is centred in its area. */
export function placeOf(grid: Grid, { width, height }: Area, slice: number, place: number): Rect {
  const { across, down, label, columns, rows, w, h } = grid;
  const [pitchX, pitchY] = [label + columns * w + GUTTER, (rows + SLICE_GAP) * h];
  const left = (width - across * pitchX + GUTTER) / 2 + Math.floor(slice / down) * pitchX + label;
  const top = (height - down * pitchY + SLICE_GAP * h) / 2 + (slice % down) * pitchY;
  return { x: left + (place % columns) * w, y: top + Math.floor(place / columns) * h, w, h };
}
