// The still layer of the fabric: lanes with their rates, the sockets and global memory.
import { bar, blankCard, edgeCard } from "../../../stage/cardParts";
import { endsOf, type Flow, paintLanes } from "../../../stage/flows";
import type { Scene } from "../../../stage/scene";
import { itemAt } from "../../../state/items";
import { centre, write } from "../../../ui/canvas";
import { bytes, known } from "../../../ui/format";
import { LINE_BYTES, linksOf } from "../setup";
import type { FabricLayout } from "./layout";
import { paintSocket, type Tally } from "./socketCard";

export interface Board {
  layout: FabricLayout;
  /** The bytes held back that fill the gauge, the same in all panes. */
  mostHeld: number;
  tally: Tally;
  /** Whether rates mean anything. */
  timed: boolean;
}

function paintMemory(scene: Scene, { layout: { upright, cards }, mostHeld }: Board): void {
  const { context, palette, run, frame, detail } = scene;
  const [node, card] = [cards.length - 1, itemAt(cards, -1)];
  blankCard(scene, node, card);
  context.save();
  context.translate(centre(card).x, centre(card).y);
  if (upright) context.rotate(-Math.PI / 2);
  const half = (upright ? card.h : card.w) / 2 - 10;
  const held = run.metric("held_back_bytes")(frame);
  const style = { size: 13, weight: 600, room: known(held) ? half : 2 * half };
  const named = write(scene, ["Global memory", "Memory"], { x: -half, y: 0 }, style);
  const room = 2 * half - named - 10;
  const shared = `${bytes(LINE_BYTES * (detail?.coherence?.lines ?? Number.NaN))} shared`;
  const words = known(held) ? [`${bytes(held)} held back`, `${bytes(held)} held`] : shared;
  const colour = known(held) ? palette.text : palette.muted;
  write(scene, words, { x: half, y: 0 }, { align: "right", room, colour });
  // The gauge leaves room for the longest figure, so that it stays still.
  const w = room - 122;
  if (known(held) && w >= 30)
    bar(scene, { x: -half + named + 12, y: -4, w, h: 8 }, held / mostHeld, palette.freed);
  context.restore();
  edgeCard(scene, node, card, { colour: palette.lineStrong });
}

/** Both directions together: lines on the left of a link, and messages on its right. */
function labelRates(scene: Scene, { layout, tally }: Board, socket: number): void {
  const { palette, run, frame } = scene;
  const [card, memory] = endsOf(layout.cards, socket, -1);
  const y = card.y < memory.y ? memory.y - layout.reach / 2 : card.y - layout.reach / 2;
  const { out, back } = linksOf(socket);
  for (const [field, nouns, side] of [
    ["lines_per_s", ["lines/s"], -1],
    ["messages_per_s", ["messages/s", "msg/s"], 1],
  ] as const) {
    const rate = run.link(out, field)(frame) + run.link(back, field)(frame);
    if (!(rate > 0)) continue;
    write(
      scene,
      nouns.map((noun) => `${tally(rate)} ${noun}`),
      { x: centre(card).x + side * 22, y },
      {
        align: side < 0 ? "right" : "left",
        colour: palette.muted,
        room: card.w / 2 - 22,
      },
    );
  }
}

export function paintBoard(scene: Scene, flows: Flow[], board: Board): void {
  const { cards, upright } = board.layout;
  paintLanes(scene, flows);
  for (const [socket, card] of cards.slice(0, -1).entries()) {
    paintSocket(scene, socket, card, board.tally);
    if (board.timed && !upright && card.w >= 200) labelRates(scene, board, socket);
  }
  paintMemory(scene, board);
}
