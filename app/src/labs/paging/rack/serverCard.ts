// A server's card. As it shrinks it loses its stripes, then its words, but never the mark of a failure.
import type { ServerView } from "../../../engine/generated";
import { bar, blankCard, cardRadius, edgeCard } from "../../../stage/cardParts";
import { paintMark } from "../../../stage/marks";
import type { Scene } from "../../../stage/scene";
import { centre, clamp, fillBox, inset, type Rect, write } from "../../../ui/canvas";
import { bytes } from "../../../ui/format";
import { serverNode } from "../setup";
import { statusWords } from "./status";
import { MARKS } from "./traffic";

const PIECE_PITCH = 13;
const HATCH_PITCH = 9;

interface Server {
  number: number;
  view: ServerView;
  /** Of its trouble, if it has any. */
  colour: string | undefined;
  /** The stored bytes that fill its bar. */
  full: number;
}

function hatch({ context, palette }: Scene, card: Rect): void {
  context.save();
  context.beginPath();
  context.roundRect(card.x, card.y, card.w, card.h, cardRadius(card));
  context.clip();
  context.beginPath();
  for (let x = card.x - card.h; x < card.x + card.w; x += HATCH_PITCH) {
    context.moveTo(x, card.y + card.h);
    context.lineTo(x + card.h, card.y);
  }
  Object.assign(context, { globalAlpha: 0.13, lineWidth: 3, strokeStyle: palette.danger });
  context.stroke();
  context.restore();
}

function gauge(scene: Scene, { view, full }: Server, area: Rect): void {
  if (view.state === "failed") return;
  if (view.rebuilt_pct === null) bar(scene, area, view.stored_bytes / full, scene.palette.shared);
  else bar(scene, area, view.rebuilt_pct / 100, scene.palette.rebuild);
}

/** What it holds of a few neighbouring pages. Each page has the same column on every server. */
function pieces(scene: Scene, { number }: Server, area: Rect): void {
  const { context, palette, run, detail, hits, selection } = scene;
  const rows = detail?.paging?.stripes.slice(0, Math.floor(area.w / PIECE_PITCH)) ?? [];
  const pitch = Math.min(area.w / rows.length, 1.5 * PIECE_PITCH);
  const named =
    area.h >= 44 && Boolean(run.result.paging?.table) && rows.every(({ page }) => page.name.length <= 2);
  // The pieces fill much of the card, and a first click is meant for the server.
  const inReach = selection?.kind === "node" && selection.node === serverNode(number);
  for (const [column, { page, pieces }] of rows.entries()) {
    const piece = pieces[number];
    const cell = { ...area, x: area.x + column * pitch, w: 9 };
    if (!piece) {
      fillBox(context, inset({ ...centre(cell), w: 0, h: 0 }, -1), 0, palette.lineStrong);
      continue;
    }
    context.globalAlpha = piece.missing ? 0.22 : 1;
    paintMark(scene, piece.kind === "parity" ? MARKS.parity : MARKS.data, centre(cell), 4.5);
    context.globalAlpha = 1;
    if (named)
      write(
        scene,
        page.name,
        { x: centre(cell).x, y: centre(cell).y + 14 },
        { align: "center", colour: palette.muted },
      );
    if (inReach) hits.push({ ...cell, selection: { kind: "page", region: 0, cell: page.page } });
  }
}

function paintWide(scene: Scene, server: Server, card: Rect): void {
  const { number, view, colour } = server;
  const pad = clamp(card.h * 0.16, 6, 11);
  const { x, w } = inset(card, pad);
  const roomy = card.h >= 44;
  const y = roomy ? card.y + pad + 6 : centre(card).y - (card.h >= 20 ? 2.5 : 0);
  const size = card.h >= 70 ? 14 : card.h >= 15 ? 12 : 11;
  const status = statusWords(view);
  const twoLines = card.h >= 46;
  const names = [`Server ${number}`, `${number}`];
  const named = write(
    scene,
    names,
    { x, y },
    { size, weight: 600, room: w * (colour && !twoLines ? 0.42 : 0.62) },
  );
  const right = { align: "right", room: w - named - 5, size: Math.min(size, 13) } as const;
  const stored = bytes(view.stored_bytes);
  if (colour && !twoLines) write(scene, status, { x: x + w, y }, { ...right, weight: 700, colour });
  else if (view.state !== "failed")
    write(scene, w >= 160 ? `${stored} stored` : stored, { x: x + w, y }, right);

  const thick = roomy ? 5 : 3;
  const bottom = card.y + card.h - (roomy ? pad * 0.8 : 3.5);
  if (card.h >= 20) gauge(scene, server, { x, y: bottom - thick, w, h: thick });
  if (!twoLines) return;
  const middle = { x, y: y + 8, w, h: bottom - thick - y - 8 };
  const both = colour !== undefined && middle.h >= 36;
  const line = (i: number): Rect =>
    both ? { ...middle, y: middle.y + (i * middle.h) / 2, h: middle.h / 2 } : middle;
  if (colour)
    write(scene, status, { x, y: centre(line(0)).y + 1 }, { size: 13, weight: 700, colour, room: w });
  if (both || !colour) pieces(scene, server, line(1));
}

function paintUpright(scene: Scene, server: Server, card: Rect): void {
  const { number, view, colour } = server;
  const { x } = centre(card);
  const style = { align: "center", room: card.w - (card.w >= 30 ? 4 : -2) } as const;
  const size = card.w >= 18 ? 12 : 10;
  write(scene, [`Server ${number}`, `${number}`], { x, y: card.y + 12 }, { ...style, size, weight: 600 });
  const at = { x, y: centre(card).y + 3 };
  if (colour) write(scene, statusWords(view), at, { ...style, weight: 700, colour });
  else write(scene, bytes(view.stored_bytes), at, { ...style, size: card.w >= 56 ? 12 : 11 });
  const pad = clamp(card.w * 0.12, 2, 8);
  gauge(scene, server, { x: card.x + pad, y: card.y + card.h - 10, w: card.w - 2 * pad, h: 4 });
}

export function paintServer(scene: Scene, number: number, view: ServerView, card: Rect, full: number): void {
  const { palette } = scene;
  const trouble = { up: undefined, slow: palette.hot, failed: palette.danger, rebuilding: palette.rebuild };
  const colour = trouble[view.state] ?? (view.suspected ? palette.hot : undefined);
  const server = { number, view, colour, full };
  blankCard(scene, serverNode(number), card);
  if (view.state === "failed") hatch(scene, card);
  if (card.w >= 104) paintWide(scene, server, card);
  else paintUpright(scene, server, card);
  const width = colour && Math.min(card.w, card.h) >= 24 ? 2 : 1;
  edgeCard(scene, serverNode(number), card, {
    colour: colour ?? palette.line,
    width,
    dashed: view.suspected,
  });
}
