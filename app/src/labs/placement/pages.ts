// Pages as small squares. Colour says who uses a page; where it is drawn says where it lives.
import type { RegionView } from "../../engine/generated";
import type { Scene } from "../../stage/scene";
import type { Detail } from "../../state/closeUps";
import type { Palette } from "../../theme/palette";
import { type Context, clamp, fillBox, inset, type Rect, strokeBox } from "../../ui/canvas";
import { pickCells } from "./pickCells";

const UNUSED = -1;

export interface Pages {
  homes: Float32Array;
  users: Float32Array;
  hasCopy: (cell: number, node: number) => boolean;
}

const decoded = new WeakMap<RegionView, Pages>();
const MOST_NODES = 1024;

export function pagesOf(detail: Detail, region: RegionView): Pages {
  let pages = decoded.get(region);
  if (pages) return pages;
  const pairs = detail.read(region.copies);
  const copies = new Set<number>();
  for (let i = 0; i < pairs.length; i += 2)
    copies.add((pairs[i] as number) * MOST_NODES + (pairs[i + 1] as number));
  const hasCopy = (cell: number, node: number) => copies.has(cell * MOST_NODES + node);
  pages = { homes: detail.read(region.homes), users: detail.read(region.users), hasCopy };
  decoded.set(region, pages);
  return pages;
}

/** Draws the page if this node holds it or a copy of it, and says whether it does. */
export function paintPage(
  context: Context,
  palette: Palette,
  pages: Pages,
  cell: number,
  node: number,
  box: Rect,
) {
  const atHome = pages.homes[cell] === node;
  if (!atHome && !pages.hasCopy(cell, node)) return false;
  const user = pages.users[cell] ?? UNUSED;
  const colour = user >= 0 ? palette.node(user) : palette.shared;
  const side = Math.min(box.w, box.h);
  const radius = side >= 7 ? 2 : 0;
  if (!atHome) strokeBox(context, box, radius, colour, clamp(side / 6, 0.6, 1.5));
  else if (user === UNUSED)
    fillBox(context, { ...inset(box, side / 4), y: box.y + box.h / 4, h: box.h / 2 }, 0, colour);
  else fillBox(context, box, radius, colour);
  return true;
}

export function ringPage(context: Context, palette: Palette, box: Rect): void {
  strokeBox(context, inset(box, -3), 4, palette.text, 2);
}

/** Every card shows the same pages in the same slots, so a page that moves keeps its place. */
export function paintCardPages(
  { context, palette, machine, detail, selection, hits }: Scene,
  node: number,
  area: Rect,
): void {
  if (!detail) return;
  const wanted = clamp(Math.sqrt((area.w * area.h) / 64), 7, 17);
  const rows = Math.max(1, Math.round(area.h / wanted));
  const pitch = Math.min(area.h / rows, wanted * 1.2);
  const gap = pitch >= 9 ? 2.4 : 1.5;
  const columns = Math.max(1, Math.floor((area.w + gap) / pitch));
  const across = (area.w + gap) / columns;
  const regions = detail.regions.map((region) => ({ bytes: region.bytes, cells: region.homes.length }));
  let ringed: Rect | undefined;
  for (const [slot, { region, cell }] of pickCells(regions, rows * columns, machine.nodes.length).entries()) {
    const x = area.x + (slot % columns) * across;
    const box = { x, y: area.y + Math.floor(slot / columns) * pitch, w: across - gap, h: pitch - gap };
    if (
      !paintPage(context, palette, pagesOf(detail, detail.regions[region] as RegionView), cell, node, box)
    ) {
      fillBox(context, box, 0, palette.well);
      continue;
    }
    hits.push({ ...inset(box, -gap / 2), selection: { kind: "page", region, cell } });
    if (selection?.kind === "page" && selection.region === region && selection.cell === cell) ringed = box;
  }
  if (ringed) ringPage(context, palette, ringed);
}
