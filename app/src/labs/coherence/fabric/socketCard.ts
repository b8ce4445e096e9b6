// A socket's card: its clock, its cache and its counts. What does not fit is left to the inspector.
import { blankCard, caption, edgeCard } from "../../../stage/cardParts";
import type { Scene } from "../../../stage/scene";
import { centre, clamp, inset, type Rect, write } from "../../../ui/canvas";
import { count, known, type Maybe, shortCount } from "../../../ui/format";
import { GLOSSARY } from "../../../ui/glossary";
import { socketName } from "../setup";
import { LAST_QUIESCED } from "../wording";
import { paintCells } from "./cells";

const LINE = 15;
/** The width in which a count fits beside its name, and that in which two such do. */
const ROOM_FOR = { one: 74, two: 230 };

const STALE_READS = "How often this socket has read an out-of-date value from its cache.";

/** Writes a count in few letters. */
export type Tally = (value: Maybe) => string;

function paintHead(scene: Scene, socket: number, head: Rect, stalled: boolean, size: number): void {
  const { palette, detail } = scene;
  const clock = detail?.coherence?.runtime?.clocks[socket];
  const ticks = clock ? [count, shortCount].map((form) => `tick ${form(clock.quiesced)}`) : [];
  if (clock) scene.hits.push({ ...head, meaning: LAST_QUIESCED });
  const { y } = centre(head);
  const room = head.w >= (stalled ? 100 : 92) || !(stalled || clock) ? head.w : 24;
  const named = write(
    scene,
    [socketName(socket), `${socket}`],
    { x: head.x, y },
    { size, weight: 600, room },
  );
  const words = stalled
    ? [...ticks.map((each) => `stalled at ${each}`), "stalled", "‖"]
    : [...ticks.map((each) => `quiesced at ${each}`), ...ticks];
  write(
    scene,
    words,
    { x: head.x + head.w, y },
    {
      align: "right",
      room: head.w - named - 4,
      weight: stalled ? 700 : 400,
      colour: stalled ? palette.danger : palette.muted,
    },
  );
}

/** Returns the height that it took from the foot of the area. */
function paintCounts(scene: Scene, socket: number, area: Rect, tally: Tally): number {
  const { palette, run, frame } = scene;
  const [stale, flushes] = ["stale_reads", "flushes"].map((field) => run.node(socket, field)(frame));
  if (!known(stale) || area.h < 2 * LINE) return 0;
  const line = (fromFoot: number): Rect => ({ ...area, y: area.y + area.h - fromFoot * LINE + 2, h: LINE });
  if (area.w >= ROOM_FOR.two && area.h < 8 * LINE) {
    for (const [x, value, name] of [
      [area.x, stale, "stale reads"],
      [centre(area).x + 14, flushes, "flushes"],
    ] as const) {
      const { y } = centre(line(1));
      const used = write(scene, name, { x, y }, { colour: palette.muted });
      write(scene, tally(value), { x: x + used + 6, y }, { weight: 500 });
    }
    return LINE;
  }
  if (area.w >= ROOM_FOR.one) {
    const lines = area.h >= 3.2 * LINE ? 2 : 1;
    caption(scene, line(lines), ["stale reads", "stale"], [tally(stale)], STALE_READS);
    if (lines === 2) caption(scene, line(1), ["flushes", "flush"], [tally(flushes)], GLOSSARY.flush);
    return lines * LINE;
  }
  if (area.h < 3.5 * LINE || area.w < 34) return 0;
  write(scene, "stale", { x: area.x, y: centre(line(2)).y + 1 }, { colour: palette.muted });
  write(scene, tally(stale), { x: area.x, y: centre(line(1)).y }, { weight: 500, room: area.w + 4 });
  return 2 * LINE;
}

export function paintSocket(scene: Scene, socket: number, card: Rect, tally: Tally): void {
  const { palette, run, frame, detail } = scene;
  const stalled = run.node(socket, "stalled")(frame) > 0;
  const cells = detail?.coherence?.caches[socket]?.cells ?? "";
  blankCard(scene, socket, card);
  const inner = inset(card, clamp(Math.min(card.w, card.h) * 0.08, 4, 14));
  if (card.h < 40) {
    const w = stalled ? 28 : 18;
    paintHead(scene, socket, { ...inner, w }, stalled, 12);
    paintCells(scene, cells, { ...inner, x: inner.x + w + 2, w: inner.w - w - 2 });
  } else {
    const large = inner.h >= 110 && inner.w >= 130;
    const top = large ? 25 : 17;
    paintHead(scene, socket, { ...inner, h: large ? 18 : 13 }, stalled, large ? 14 : 12);
    const body = { ...inner, y: inner.y + top, h: inner.h - top };
    const foot = paintCounts(scene, socket, body, tally);
    paintCells(scene, cells, { ...body, h: body.h - foot - (foot === 0 ? 0 : large ? 5 : 1) });
  }
  edgeCard(
    scene,
    socket,
    card,
    stalled ? { colour: palette.danger, width: 2, dashed: true } : { colour: palette.line },
  );
}
