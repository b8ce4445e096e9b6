// The still layer of a pane: frames, lanes, cards and notes. The dots move on a canvas above it.

import { paintCallout, placeCallout } from "../../../stage/callout";
import { type Flow, labelBusiest, paintLanes } from "../../../stage/flows";
import type { Layout } from "../../../stage/machine/layout";
import { fillBox, type Rect, strokeBox, write } from "../../../ui/canvas";
import { quantity } from "../../../ui/format";
import { paintCard } from "./card";
import { anchorOf, describeQueue, worstQueue } from "./queue";
import type { MachineScene } from "./scene";

/** Kept free above the cards, for a callout that finds no room beside its queue. */
export const NOTE_HEIGHT = 20;

export interface Board {
  stage: Rect;
  layout: Layout;
  flows: Flow[];
  /** The node under a dragged thread. */
  target: number | null;
}

export function paintBoard(scene: MachineScene, { stage, layout, flows, target }: Board): void {
  const { context, palette, machine } = scene;
  for (const frame of layout.frames)
    strokeBox(context, frame, Math.min(12, layout.grid.padding * 2), palette.line);
  paintLanes(scene, flows);
  for (const { x, y, w, label } of layout.grid.title > 0 ? layout.frames : []) {
    const at = { x: x + layout.grid.padding + 1, y: y + layout.grid.padding / 2 + 9 };
    const style = { colour: palette.muted, room: w - layout.grid.padding };
    // Written twice: the first time gives the width of a backing that hides any lane behind the words.
    fillBox(
      context,
      { x: at.x - 2, y: at.y - 7, w: write(scene, label, at, style) + 4, h: 14 },
      0,
      palette.panel,
    );
    write(scene, label, at, style);
  }

  const queue = worstQueue(machine, scene.run, scene.frame);
  const threads = machine.nodes.map((): number[] => []);
  for (const [thread, { node }] of scene.detail?.placement?.threads.entries() ?? [])
    threads[node ?? -1]?.push(thread);
  const mostThreads = Math.max(...threads.map((each) => each.length));
  layout.cards.forEach((card, node) => {
    const worst = queue?.kind === "node" && queue.index === node;
    paintCard(
      scene,
      { node, threads: threads[node] ?? [], mostThreads, worst, target: target === node },
      card,
    );
  });

  const anchor = queue && anchorOf(queue, layout, flows);
  const place = anchor && placeCallout(anchor, layout.cards, flows, stage);
  if (queue && place) {
    paintCallout(scene, place, ["Requests wait", `${quantity(queue.waitNs, "ns")} here`]);
  } else if (queue) {
    const style = { weight: 600, colour: palette.hot, align: "center" } as const;
    write(scene, describeQueue(machine, queue), { x: stage.w / 2, y: NOTE_HEIGHT / 2 - 2 }, style);
  }
  labelBusiest(scene, flows, stage, place ? [...layout.cards, place.box] : layout.cards);
}
