// A cache as cells, each a line of the shared data.
import { cellsOf, packCells, type Scene } from "../../../stage/scene";
import { fillBox, fillDogEared, type Rect } from "../../../ui/canvas";

/** Any smaller, and a cell's shape could not be told. */
const LEAST_PITCH = 8;
const MOST_PITCH = 44;
/** Up to this many lines are all shown, however small. */
const FEW = 16;

function paintCell({ context, palette }: Scene, state: string, cell: Rect): void {
  const { x, y, w, h } = cell;
  const radius = w >= 14 ? 2 : 0;
  if (state === "d") {
    fillDogEared(context, cell, { x: 0.55 * w, y: 0.55 * h }, palette.dirty);
  } else if (state === "s") {
    fillBox(context, cell, radius, palette.stale);
    context.beginPath();
    context.moveTo(x, y + h);
    context.lineTo(x + w, y);
    Object.assign(context, { strokeStyle: palette.raised, lineWidth: Math.max(1.3, w / 8) });
    context.stroke();
  } else {
    // Clean lines are the many, and stay in the background.
    context.globalAlpha = state === "c" ? 0.55 : 1;
    fillBox(context, cell, radius, state === "c" ? palette.data : palette.well);
    context.globalAlpha = 1;
  }
}

/** Where there is no room for all of `cells`, evenly spaced ones fill the area. */
export function paintCells(scene: Scene, cells: string, area: Rect): void {
  if (cells.length === 0 || area.w < 4 || area.h < 4) return;
  if (cells.length <= FEW) {
    const inRow = Math.min(area.h, area.w / cells.length, MOST_PITCH);
    const row = { ...area, y: area.y + (area.h - inRow) / 2, h: inRow };
    const place = packCells(inRow >= 2 * LEAST_PITCH ? row : area, cells.length);
    for (const [i, state] of [...cells].entries()) paintCell(scene, state, place(i));
    return;
  }
  const pitch = Math.max(LEAST_PITCH, Math.sqrt((area.w * area.h) / cells.length));
  const gap = pitch >= 12 ? 2 : 1.5;
  const rows = Math.max(1, Math.floor((area.h + gap) / pitch));
  const columns = Math.max(1, Math.min(Math.floor((area.w + gap) / pitch), Math.floor(cells.length / rows)));
  for (const [i, cell] of cellsOf(area, rows * columns, columns, gap).entries()) {
    paintCell(scene, cells.charAt(Math.floor((i * cells.length) / (rows * columns))), cell);
  }
}
