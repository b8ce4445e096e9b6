// The still layer of the rack: lanes, cards and notes.
import type { Setup } from "../../../engine/generated";
import { blankCard, edgeCard } from "../../../stage/cardParts";
import { endsOf, type Flow, paintLanes } from "../../../stage/flows";
import type { Scene } from "../../../stage/scene";
import { itemAt } from "../../../state/items";
import { centre, write } from "../../../ui/canvas";
import { quantity } from "../../../ui/format";
import { CLIENT, linksOf, SWITCH, serverNode } from "../setup";
import { paintClient } from "./clientCard";
import type { RackLayout } from "./layout";
import { paintServer } from "./serverCard";

function paintSwitch(scene: Scene, { across, cards }: RackLayout): void {
  const { context, palette } = scene;
  const card = itemAt(cards, SWITCH);
  blankCard(scene, SWITCH, card);
  context.save();
  context.translate(centre(card).x, centre(card).y);
  if (across) context.rotate(-Math.PI / 2);
  const style = { align: "center", colour: palette.muted, room: Math.max(card.w, card.h) - 12 } as const;
  write(scene, ["Network switch", "Switch"], { x: 0, y: 0 }, style);
  context.restore();
  edgeCard(scene, SWITCH, card, { colour: palette.line });
}

/** The client's link carries everything, so its two rates are printed beside it. */
function labelRates(scene: Scene, { across, cards }: RackLayout): void {
  const { palette, run, frame } = scene;
  const [client, hub] = endsOf(cards, CLIENT, SWITCH);
  const { out, back } = linksOf(CLIENT);
  for (const [link, side, arrow] of [
    [out, 1, across ? "→" : "↓"],
    [back, -1, across ? "←" : "↑"],
  ] as const) {
    const rate = quantity(8 * run.link(link, "bandwidth_gbps")(frame), "Gbit/s");
    const room = across ? hub.x - client.x - client.w - 4 : client.w / 2 - 24;
    const at = across
      ? { x: (client.x + client.w + hub.x) / 2, y: centre(client).y + side * 29 }
      : { x: centre(client).x - side * 26, y: (client.y + client.h + hub.y) / 2 };
    const align = across ? "center" : side > 0 ? "right" : "left";
    write(scene, room >= 96 ? `${rate} ${arrow}` : rate, at, {
      align,
      room,
      colour: palette.muted,
    });
  }
}

/** Says what becomes of the requests to a failed server, in the place of its lane home. */
function labelSilence(
  scene: Scene,
  { visible, length }: Flow,
  { across, pitch }: RackLayout,
  detected: boolean,
): void {
  const [from, to] = visible;
  if (!from || !to || !across || pitch < 34) return;
  const words = detected ? ["no longer waited for", "skipped"] : ["no answer", "silent"];
  const style = { align: "center", weight: 600, colour: scene.palette.danger, room: length - 4 } as const;
  write(scene, words, { x: (from.x + to.x) / 2, y: from.y - 4 }, style);
}

export interface Board {
  layout: RackLayout;
  flows: Flow[];
  setup: Setup;
  /** The stored bytes that fill a server's bar, the same in all panes. */
  full: number;
  stepped: boolean;
}

export function paintBoard(scene: Scene, { layout, flows, setup, full, stepped }: Board): void {
  const servers = scene.detail?.paging?.servers ?? [];
  const silent = new Map(
    servers.flatMap((server, number) =>
      server.state === "failed" ? [[linksOf(serverNode(number)).out, server]] : [],
    ),
  );
  paintLanes(
    scene,
    flows.filter(({ link }) => !silent.has(link)),
  );
  for (const flow of flows) {
    const server = silent.get(flow.link);
    if (server) labelSilence(scene, flow, layout, server.suspected);
  }
  // One packet in a frame of microseconds is no rate worth printing.
  if (!stepped) labelRates(scene, layout);
  paintClient(scene, setup, itemAt(layout.cards, CLIENT));
  paintSwitch(scene, layout);
  for (const [number, server] of servers.entries())
    paintServer(scene, number, server, itemAt(layout.cards, serverNode(number)), full);
}
