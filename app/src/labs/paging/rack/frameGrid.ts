// The frame cache on the client's card: every frame if there are few, otherwise its shares.
import { sum } from "d3";
import type { FrameView, SliceView } from "../../../engine/generated";
import { cellsOf, type Scene } from "../../../stage/scene";
import { centre, clamp, fillBox, fillDogEared, inset, type Rect, strokeBox, write } from "../../../ui/canvas";

const LEAST_PITCH = 7;
const WIDEST_CELL = 72;
/** As a share of the type's size. */
const LETTER_WIDTH = 0.66;

/** The rows and columns that make `count` cells largest. */
function gridOf(area: Rect, count: number) {
  let [pitch, columns] = [0, 1];
  for (let across = 1; across <= count; across++) {
    const size = Math.min(area.w / across, area.h / Math.ceil(count / across), WIDEST_CELL);
    if (size >= pitch) [pitch, columns] = [size, across];
  }
  return { pitch, columns };
}

function paintFrame({ context, palette }: Scene, box: Rect, state: "empty" | "clean" | "dirty"): void {
  const side = Math.min(box.w, box.h);
  const colour = { empty: palette.well, clean: palette.shared, dirty: palette.hot }[state];
  const cut = Math.min(side * 0.45, 14);
  if (state === "dirty") fillDogEared(context, box, { x: cut, y: cut }, colour);
  else fillBox(context, box, side >= 12 ? side / 8 : 0, colour);
}

function bySlot({ frames, order }: SliceView): (FrameView | undefined)[] {
  const slots = new Map(order.map((frame) => [frame.slot, frame]));
  return Array.from({ length: frames }, (_, slot) => slots.get(slot));
}

function paintEach(scene: Scene, frames: (FrameView | undefined)[], area: Rect): void {
  const { context, palette, hits, selection } = scene;
  const { pitch, columns } = gridOf(area, frames.length);
  const gap = clamp(pitch * 0.12, 1.5, 5);
  const across = Math.min((area.w + gap) / columns, 1.6 * pitch);
  const letters = Math.max(1, ...frames.map((frame) => frame?.name.length ?? 0));
  // All frames are named, or none.
  const size = Math.min(clamp(pitch * 0.4, 11, 24), (across - gap - 2) / (letters * LETTER_WIDTH));
  frames.forEach((frame, i) => {
    const [x, y] = [area.x + (i % columns) * across, area.y + Math.floor(i / columns) * pitch];
    const box = { x, y, w: across - gap, h: pitch - gap };
    paintFrame(scene, box, !frame ? "empty" : frame.dirty ? "dirty" : "clean");
    if (!frame) return;
    const style = { size, weight: 700, align: "center", colour: palette.panel } as const;
    if (box.h >= 14 && size >= 10.5) write(scene, frame.name, centre(box), style);
    hits.push({ ...box, selection: { kind: "page", region: 0, cell: frame.page } });
    if (selection?.kind === "page" && selection.cell === frame.page)
      strokeBox(context, inset(box, -2), 3, palette.text, 2);
  });
}

/** Cells in the proportions of dirty, clean and empty frames. A kind that exists gets at least one. */
function paintShares(scene: Scene, slices: SliceView[], area: Rect): void {
  const total = sum(slices, ({ frames }) => frames);
  const wanted = clamp(Math.sqrt((area.w * area.h) / Math.min(total, 160)), LEAST_PITCH, 22);
  const fitting = (length: number) => Math.max(1, Math.round(length / wanted));
  const [columns, rows] = [fitting(area.w), fitting(area.h)];
  const cells = (amount: number) => Math.ceil((amount / total) * columns * rows);
  const [dirty, used] = [
    cells(sum(slices, (slice) => slice.dirty)),
    cells(sum(slices, (slice) => slice.used)),
  ];
  const gap = wanted >= 10 ? 2.4 : 1.5;
  for (const [i, box] of cellsOf(area, columns * rows, columns, gap).entries()) {
    paintFrame(scene, box, i < dirty ? "dirty" : i < used ? "clean" : "empty");
  }
}

export function paintFrames(scene: Scene, slices: SliceView[], area: Rect): void {
  const total = sum(slices, ({ frames }) => frames);
  const listed = slices.every(({ order, used }) => order.length === used);
  // Few enough that the close-up lists them all even when the cache is full.
  if (listed && total <= 64 && (area.w * area.h) / total >= LEAST_PITCH ** 2)
    paintEach(scene, slices.flatMap(bySlot), area);
  else paintShares(scene, slices, area);
}
