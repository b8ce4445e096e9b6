import { packCells, type Scene } from "../../../stage/scene";
import { fillBox, inset, type Rect, strokeBox } from "../../../ui/canvas";
import { known } from "../../../ui/format";
import type { CardRole } from "./card";

const WIDEST_CHIP = 66;
const NARROWEST_CHIP = 9;

/** Each thread is a chip, filled as far as it computes rather than waits. */
export function paintThreads(scene: Scene, { node, threads, mostThreads }: CardRole, area: Rect): void {
  const { context, palette, detail, selection } = scene;
  const gap = area.w / mostThreads > 20 ? 4 : 2;
  const pitch = Math.min(WIDEST_CHIP, (area.w + gap) / mostThreads);
  const inRow = (i: number): Rect => ({ x: area.x + i * pitch, y: area.y, w: pitch - gap, h: area.h });
  const place = pitch >= NARROWEST_CHIP ? inRow : packCells(area, mostThreads);
  threads.forEach((thread, i) => {
    const chip = place(i);
    const radius = Math.min(4, chip.w / 4, chip.h / 4);
    const computing = detail?.placement?.threads[thread]?.computing_pct;
    context.globalAlpha = known(computing) ? 0.24 : 0.6;
    fillBox(context, chip, radius, palette.node(node));
    context.globalAlpha = 1;
    if (known(computing)) {
      const upright = chip.w < chip.h * 1.2;
      const filled = Math.max(1.5, ((upright ? chip.h : chip.w) * computing) / 100);
      const part = upright ? { ...chip, y: chip.y + chip.h - filled, h: filled } : { ...chip, w: filled };
      fillBox(context, part, radius, palette.node(node));
    }
    if (selection?.kind === "thread" && selection.thread === thread) {
      strokeBox(context, inset(chip, -2.5), radius + 2, palette.text, 2);
    }
    scene.hits.push({ ...inset(chip, -1), selection: { kind: "thread", thread } });
  });
}
