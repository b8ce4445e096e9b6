// The client's card: its cores with their threads, and its frame cache.
import { range, sum } from "d3";
import type { Setup, SliceView } from "../../../engine/generated";
import { blankCard, caption, edgeCard, Room } from "../../../stage/cardParts";
import type { Scene } from "../../../stage/scene";
import { centre, clamp, fillBox, inset, type Rect, strokeBox, write } from "../../../ui/canvas";
import { count, percent, plural } from "../../../ui/format";
import { GLOSSARY } from "../../../ui/glossary";
import { CLIENT } from "../setup";
import { paintFrames } from "./frameGrid";

/** A box for each core, in which its threads lie one above the other. */
function paintCores(
  { context, palette, hits, selection }: Scene,
  cores: number,
  slices: SliceView[],
  area: Rect,
): void {
  const gap = area.w / cores >= 12 ? 3 : 0.5;
  const pitch = Math.min(44, (area.w + gap) / cores);
  const threadsOf = range(cores).map((core) =>
    [...slices.keys()].filter((thread) => slices[thread]?.core === core),
  );
  const most = Math.max(1, ...threadsOf.map((threads) => threads.length));
  threadsOf.forEach((threads, core) => {
    const box = { ...area, x: area.x + core * pitch, w: pitch - gap };
    fillBox(context, box, Math.min(3, box.w / 4), palette.well);
    const inner = inset(box, box.w >= 9 && box.h >= 12 ? 2 : 0);
    const step = inner.h / most;
    threads.forEach((thread, i) => {
      const chip = {
        ...inner,
        y: inner.y + inner.h - (i + 1) * step,
        h: step - (most > 1 && step >= 2 ? 1 : 0),
      };
      fillBox(context, chip, chip.h >= 8 ? 2 : 0, palette.text);
      hits.push({ ...chip, h: step, selection: { kind: "thread", thread } });
      if (selection?.kind === "thread" && selection.thread === thread)
        strokeBox(context, inset(chip, -3), 3, palette.data, 2);
    });
  });
}

export function paintClient(scene: Scene, setup: Setup, card: Rect): void {
  const { palette, detail } = scene;
  const slices = detail?.paging?.slices ?? [];
  blankCard(scene, CLIENT, card);
  const inner = inset(card, clamp(Math.min(card.w, card.h) * 0.08, 6, 14));
  const tall = inner.h >= 150;
  const room = new Room(inner);
  const head = room.takeTop(tall ? 18 : 14, tall ? 8 : 4);
  const { y } = centre(head);
  const named = write(scene, "Client", { x: head.x, y }, { size: 14, weight: 600 });
  const local = percent(Math.min(100, (100 * setup.frames) / setup.pages));
  const style = { size: tall ? 15 : 13, weight: 700, align: "right", room: head.w - named - 6 } as const;
  const figure = write(scene, [`${local} local`, local], { x: head.x + head.w, y }, style);
  scene.hits.push({
    ...head,
    meaning:
      "The share of the program’s pages that fit in the client’s own memory. The rest are fetched from the servers.",
  });
  const threads = plural(setup.threads, "thread");
  if (tall) {
    paintCores(scene, setup.cores, slices, room.takeTop(setup.threads > setup.cores ? 30 : 16, 2));
    caption(scene, room.takeTop(16, 8), [`${threads} on ${plural(setup.cores, "core")}`, threads], []);
  } else {
    const beside = { ...head, x: head.x + named + 10, w: head.w - named - figure - 20 };
    if (beside.w >= 5 * setup.cores) paintCores(scene, setup.cores, slices, beside);
  }

  const [used, dirty] = [
    count(sum(slices, (slice) => slice.used)),
    count(sum(slices, (slice) => slice.dirty)),
  ];
  const fill = `${used} of ${plural(setup.frames, "frame")}`;
  const foot = (): Rect => ({ ...room.takeBottom(16), y: room.free.y + room.free.h + 3 });
  if (inner.w >= 190) {
    caption(
      scene,
      foot(),
      [fill],
      [`${dirty} dirty`],
      `A frame holds one page. Dirty: ${GLOSSARY.dirty.toLowerCase()}`,
    );
  } else {
    caption(scene, foot(), ["dirty"], [dirty], GLOSSARY.dirty);
    caption(scene, foot(), ["frames"], [`${used} of ${count(setup.frames)}`, used], GLOSSARY.frame);
  }
  if (room.free.h >= 8 && slices.length > 0) paintFrames(scene, slices, { ...room.free, h: room.free.h - 2 });
  edgeCard(scene, CLIENT, card, { colour: palette.line });
}
