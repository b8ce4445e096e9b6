// Pages as small squares. Colour says who uses a page; where it is drawn says where it lives.

import { greatest } from "d3";
import type { Table } from "../../charts/TableBehind";
import type { MachineView, RegionView } from "../../engine/generated";
import type { Scene } from "../../stage/scene";
import type { Detail } from "../../state/closeUps";
import { itemAt } from "../../state/items";
import { centre, clamp, fillBox, inset, type Pen, type Rect, strokeBox, write } from "../../ui/canvas";
import type { MachineScene } from "./machine/scene";
import { regionsOf } from "./moment";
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
  for (let i = 0; i < pairs.length; i += 2) copies.add(itemAt(pairs, i) * MOST_NODES + itemAt(pairs, i + 1));
  const hasCopy = (cell: number, node: number) => copies.has(cell * MOST_NODES + node);
  pages = { homes: detail.read(region.homes), users: detail.read(region.users), hasCopy };
  decoded.set(region, pages);
  return pages;
}

/** Draws the page if this node holds it or a copy of it, and says whether it does. */
export function paintPage({ context, palette }: Pen, pages: Pages, cell: number, node: number, box: Rect) {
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

export function pageTable(detail: Detail, { nodes }: MachineView): Table {
  const named = (index = Number.NaN, ...below: string[]) =>
    index >= 0 ? `node ${nodes[index]?.id}` : (below[-index - 1] ?? null);
  const rows = regionsOf(detail).flatMap((region) => {
    const { homes, users, hasCopy } = pagesOf(detail, region);
    return Array.from(homes, (home, cell) => [
      `${region.name}, ${cell}`,
      named(home, "not allocated"),
      named(users[cell], "nobody", "several"),
      nodes.flatMap(({ id }, node) => (hasCopy(cell, node) ? id : [])).join(" ") || "none",
    ]);
  });
  return {
    title: "Pages at the playhead",
    head: ["Region and part", "Memory on", "Used from", "Copies"],
    rows,
  };
}

export function ringPage({ context, palette }: Pen, box: Rect): void {
  strokeBox(context, inset(box, -3), 4, palette.text, 2);
}

/** As many as typed requests can name. */
const MOST_NUMBERED = 32;

/** Few pages are drawn large, each with its number. */
function paintNumbered(scene: Scene, pages: Pages, node: number, area: Rect): void {
  const { context, palette, selection, hits } = scene;
  const count = pages.homes.length;
  const pitchOf = (columns: number) => Math.min(56, area.w / columns, area.h / Math.ceil(count / columns));
  const columns = greatest([8, 4, 2, 16], pitchOf) ?? 4;
  const [pitch, across] = [pitchOf(columns), area.w / columns];
  for (let cell = 0; cell < count; cell++) {
    const box = {
      x: area.x + (cell % columns) * across,
      y: area.y + Math.floor(cell / columns) * pitch,
      w: across - 4,
      h: pitch - 4,
    };
    const isHere = paintPage(scene, pages, cell, node, box);
    if (!isHere) fillBox(context, box, 2, palette.well);
    if (!isHere) continue;
    const colour = pages.homes[cell] === node ? palette.panel : palette.text;
    const style = {
      size: clamp(pitch * 0.45, 11, 20),
      weight: 700,
      align: "center",
      colour,
      room: box.w,
    } as const;
    if (box.h >= 11) write(scene, `${cell}`, centre(box), style);
    hits.push({ ...box, selection: { kind: "page", region: 0, cell } });
    if (selection?.kind === "page" && selection.cell === cell) ringPage(scene, box);
  }
}

/** Every card shows the same pages in the same slots, so a page that moves keeps its place. */
export function paintCardPages(scene: MachineScene, node: number, area: Rect): void {
  const { context, palette, machine, detail, selection, hits } = scene;
  if (!detail) return;
  const [only, other] = regionsOf(detail);
  if (only && !other && only.bytes / only.page_bytes <= MOST_NUMBERED) {
    paintNumbered(scene, pagesOf(detail, only), node, area);
    return;
  }
  const wanted = clamp(Math.sqrt((area.w * area.h) / 64), 7, 17);
  const rows = Math.max(1, Math.round(area.h / wanted));
  const pitch = Math.min(area.h / rows, wanted * 1.2);
  const gap = pitch >= 9 ? 2.4 : 1.5;
  const columns = Math.max(1, Math.floor((area.w + gap) / pitch));
  const across = (area.w + gap) / columns;
  const regions = regionsOf(detail).map((region) => ({ bytes: region.bytes, cells: region.homes.length }));
  let ringed: Rect | undefined;
  for (const [slot, { region, cell }] of pickCells(regions, rows * columns, machine.nodes.length).entries()) {
    const x = area.x + (slot % columns) * across;
    const box = { x, y: area.y + Math.floor(slot / columns) * pitch, w: across - gap, h: pitch - gap };
    if (!paintPage(scene, pagesOf(detail, itemAt(regionsOf(detail), region)), cell, node, box)) {
      fillBox(context, box, 0, palette.well);
      continue;
    }
    hits.push({ ...inset(box, -gap / 2), selection: { kind: "page", region, cell } });
    if (selection?.kind === "page" && selection.region === region && selection.cell === cell) ringed = box;
  }
  if (ringed) ringPage(scene, ringed);
}
