// One node: its cores in the colours of their VMs and, beneath them, whose memory it holds.

import { sum } from "d3";
import type { MachineView, VmView } from "../../../engine/generated";
import { caption } from "../../../stage/cardParts";
import { CONTROLLER_BUSY, paintNodeCard } from "../../../stage/nodeCard";
import { cellsOf, type Scene } from "../../../stage/scene";
import { itemAt } from "../../../state/items";
import { centre, clamp, fillBox, inset, type Rect, strokeBox, write } from "../../../ui/canvas";
import { bytes, percent } from "../../../ui/format";
import { paintClass } from "../marks";
import { INK, vmColour } from "../vms";
import { bestColumns } from "./floor";

export interface Occupancy {
  /** The VMs on each core. */
  cores: number[][];
  /** VMs and their bytes. */
  memory: [number, number][];
  cache: [number, number][];
  clash: boolean;
}

export interface VmScene extends Scene {
  machine: MachineView;
  vms: VmView[];
}

const FAINT = 0.22;
const LINE = 16;

/** Paints as a VM: faintly if another is selected, and so that a click selects it. */
function asVm({ context, selection, hits }: VmScene, vm: number, area: Rect, paint: () => void): void {
  context.globalAlpha = selection?.kind === "vm" && selection.vm !== vm ? FAINT : 1;
  paint();
  context.globalAlpha = 1;
  hits.push({ ...area, selection: { kind: "vm", vm } });
}

/** `stream-2` as `str2`. */
const abbreviated = (name: string, letters: number) =>
  [...name.replace(/-?\d+$/, "")].slice(0, letters).join("") + (name.match(/\d+$/)?.[0] ?? "");

/** The VM's class, and its name where that fits. */
function paintBlock(scene: VmScene, vm: number, area: Rect): void {
  const { context, vms } = scene;
  const { name = "", class: kind = "sheep" } = vms[vm] ?? {};
  asVm(scene, vm, area, () => {
    fillBox(context, area, area.w > 20 ? 2.5 : 0, vmColour(vm));
    const [middle, size] = [centre(area), clamp(Math.min(area.h * 0.7, area.w * 0.22), 10.5, 14)];
    const radius = Math.min(area.w * 0.32, area.h * 0.3, size * 0.36);
    const style = { size, weight: 600, colour: INK };
    const names = [name, ...[4, 3, 2, 1].map((letters) => abbreviated(name, letters))];
    const stacked = area.h >= 2.5 * size;
    const room = area.w - (stacked ? 2 : 2 * radius + 5);
    const at = stacked
      ? { x: middle.x, y: middle.y + size * 0.5 }
      : { x: middle.x + radius + 1, y: middle.y };
    const used =
      area.h >= size && room > 14 ? write(scene, names, at, { ...style, room, align: "center" }) : 0;
    const shift = stacked ? { x: 0, y: -size * 0.6 } : { x: -used / 2 - 1, y: 0 };
    if (radius >= 1.5)
      paintClass(context, kind, used ? { x: middle.x + shift.x, y: middle.y + shift.y } : middle, radius);
  });
}

function paintOverbooked(scene: VmScene, vms: number[], cell: Rect): void {
  const parts = cellsOf(inset(cell, Math.min(1.5, cell.w / 6)), vms.length, 1, 0);
  for (const [index, vm] of vms.entries()) paintBlock(scene, vm, parts[index] ?? cell);
  strokeBox(scene.context, cell, 0, scene.palette.text, clamp(cell.w * 0.16, 1, 3));
}

/** On a small card, neighbouring cores of one VM merge into a block with room for its name. */
function paintCores(scene: VmScene, cores: number[][], area: Rect, merges: boolean): void {
  const columns = bestColumns(cores.length, area, 0.65);
  const cells = cellsOf(area, cores.length, columns, clamp(area.w / columns / 12, 0.5, 4));
  const soleVm = (core: number) => (cores[core]?.length === 1 ? cores[core]?.[0] : undefined);
  const first = soleVm(0);
  if (merges && first !== undefined && cores.every((_, core) => soleVm(core) === first)) {
    paintBlock(scene, first, area);
    return;
  }
  for (let core = 0; core < cores.length; core++) {
    const [cell, vms, vm] = [itemAt(cells, core), cores[core] ?? [], soleVm(core)];
    if (vms.length === 0) fillBox(scene.context, cell, 0, scene.palette.well);
    else if (vm === undefined) paintOverbooked(scene, vms, cell);
    else {
      while (merges && (core + 1) % columns > 0 && soleVm(core + 1) === vm) core++;
      const last = itemAt(cells, core);
      paintBlock(scene, vm, { ...cell, w: last.x + last.w - cell.x });
    }
  }
}

function paintShares(scene: VmScene, shares: [number, number][], capacity: number, area: Rect): void {
  fillBox(scene.context, area, 0, scene.palette.well);
  let x = area.x;
  for (const [vm, amount] of shares) {
    const part = { ...area, x, w: (area.w * amount) / capacity };
    x += part.w;
    if (area.h >= LINE) paintBlock(scene, vm, { ...part, w: part.w - Math.min(1, part.w / 2) });
    else asVm(scene, vm, part, () => fillBox(scene.context, part, 0, vmColour(vm)));
  }
}

const total = (shares: [number, number][]) => sum(shares, ([, amount]) => amount);

export function paintCard(scene: VmScene, node: number, held: Occupancy, card: Rect, ringed: boolean): void {
  const { palette, machine, run, frame } = scene;
  const [bare, whole] = [card.h < 66 || card.w < 70, card.h >= 190 && card.w >= 200];
  const text = percent(run.node(node, "busy_pct")(frame));
  const clash = held.clash && { colour: palette.danger, width: bare ? 1.25 : 2, dashed: true };
  const bars: [string, [number, number][], number][] = [
    ["Memory", held.memory, machine.nodes[node]?.memory_bytes ?? 0],
  ];
  if (whole) bars.push(["Last-level cache", held.cache, total(held.cache)]);
  paintNodeCard(scene, node, card, {
    figure: { text, meaning: CONTROLLER_BUSY, size: 14, nouns: ["controller busy", "busy"] },
    colourless: true,
    bare,
    edge: { ...clash, ringed },
    paintContents(room) {
      if (!bare) room.takeTop(whole ? 4 : 3);
      for (const [name, shares, capacity] of bars) {
        paintShares(scene, shares, capacity, room.takeBottom(whole ? 22 : clamp(card.h * 0.11, 2, 10)));
        if (whole) caption(scene, room.takeBottom(LINE + 8), [name], [`${bytes(total(shares))} in use`]);
        room.takeBottom(bare ? 2 : 4);
      }
      if (held.cores.length > 0) paintCores(scene, held.cores, room.free, !whole);
    },
  });
}
