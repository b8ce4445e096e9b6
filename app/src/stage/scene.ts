// What the painters of one pane share.

import { range } from "d3";
import type { MachineView } from "../engine/generated";
import type { Detail } from "../state/closeUps";
import type { Run } from "../state/run";
import type { Selection } from "../state/selection";
import type { Pen, Rect } from "../ui/canvas";

/** Something that can be clicked, or that explains itself. Painters add one for each thing that they draw. */
export interface Hit extends Rect {
  selection?: Selection;
  /** Shown when it is pointed at or tapped. The inspector and the key say the same to a keyboard's user. */
  meaning?: string;
}

export interface Scene extends Pen {
  /** A rack or a device has none. */
  machine: MachineView | null;
  run: Run;
  frame: number;
  detail: Detail | undefined;
  selection: Selection | undefined;
  hits: Hit[];
}

/** `count` cells, as large as fits, in rows that fill the area. */
export function packCells(area: Rect, count: number) {
  let [pitch, columns] = [0, 1];
  for (let rows = 1; rows <= count && area.h / rows > pitch; rows++) {
    const across = Math.ceil(count / rows);
    const size = Math.min(area.w / across, area.h / rows);
    if (size > pitch) [pitch, columns] = [size, across];
  }
  const gap = pitch >= 5 ? Math.min(3, pitch * 0.22) : 0;
  return (i: number): Rect => ({
    x: area.x + (i % columns) * pitch,
    y: area.y + Math.floor(i / columns) * pitch,
    w: pitch - gap,
    h: pitch - gap,
  });
}

/** `count` cells that fill the area, in rows of `columns`. */
export function cellsOf(area: Rect, count: number, columns: number, gap: number): Rect[] {
  const rows = Math.ceil(count / columns);
  const [w, h] = [(area.w + gap) / columns, (area.h + gap) / rows];
  return range(count).map((i) => ({
    x: area.x + (i % columns) * w,
    y: area.y + Math.floor(i / columns) * h,
    w: w - gap,
    h: h - gap,
  }));
}
