// The still layer of a pane: servers, lanes and nodes. The dots move on a canvas above it.
import type { MachineView, VmCloseUp } from "../../../engine/generated";
import { type Flow, paintLanes } from "../../../stage/flows";
import { fillBox, strokeBox, write } from "../../../ui/canvas";
import { type Occupancy, paintCard, type VmScene } from "./card";
import type { Floor } from "./floor";

/** By node. */
export function occupancy({ nodes }: MachineView, closeUp: VmCloseUp | null | undefined): Occupancy[] {
  const all = nodes.map(
    ({ cpu_count }, node): Occupancy => ({
      cores: Array.from({ length: cpu_count }, () => []),
      memory: [],
      cache: [],
      clash: closeUp?.clashes.includes(node) ?? false,
    }),
  );
  const cores = all.flatMap((node) => node.cores);
  for (const [vm, seat] of closeUp?.vms.entries() ?? []) {
    for (const core of seat?.cores ?? []) cores[core]?.push(vm);
    for (const part of ["memory", "cache"] as const)
      for (const [node, amount] of seat?.[part] ?? []) all[node]?.[part].push([vm, amount]);
  }
  return all;
}

export function paintBoard(scene: VmScene, floor: Floor, flows: Flow[], target: number | null): void {
  const { context, palette } = scene;
  paintLanes(scene, flows);
  for (const frame of floor.frames) {
    if (frame.server !== undefined) fillBox(context, frame, 7, palette.raised);
    strokeBox(context, frame, 7, frame.server === undefined ? palette.line : palette.lineStrong);
    const style = { size: 11, weight: 500, colour: palette.muted, room: frame.w - 24 };
    write(scene, frame.labels, { x: frame.x + 6, y: frame.y + 9 }, style);
  }
  for (const [node, held] of occupancy(scene.machine, scene.detail?.vm).entries()) {
    const card = floor.cards[node];
    if (card?.w) paintCard(scene, node, held, card, target === node);
  }
}
