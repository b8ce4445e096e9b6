// A node of the server on which a process of a one-node host is modelled.
import { sum } from "d3";
import type { Modelled, SampledFlow } from "../engine/generated";
import { caption } from "../stage/cardParts";
import { paintNodeCard } from "../stage/nodeCard";
import { packCells, type Scene } from "../stage/scene";
import { fillBox, type Rect } from "../ui/canvas";
import { known, percent, plural } from "../ui/format";

/** One for each percent of the traffic. */
const CELLS = 100;
const THREAD_PITCH = 20;
const CAPTION = 20;
const WIDE_CARD = 200;
/** A node that serves more than this share of the traffic does the work of both. */
const LOPSIDED = 0.8;

const rateOf = (flows: SampledFlow[]) => sum(flows, (flow) => flow.per_s);

function paintThreads({ context, palette }: Scene, area: Rect, node: number, count: number): void {
  const place = packCells(area, Math.max(1, count));
  for (let thread = 0; thread < count; thread++)
    fillBox(context, place(thread), place(thread).w / 2, palette.node(node));
}

/** Each cell has the colour of the node that asks for it. The node's own come first. */
function paintServed({ context, palette }: Scene, area: Rect, served: SampledFlow[], all: number): void {
  const place = packCells(area, CELLS);
  const askers = served
    .toSorted((a, b) => Number(b.node === b.home) - Number(a.node === a.home))
    .flatMap(({ node, per_s }) => Array<number>(Math.round((CELLS * per_s) / all)).fill(node));
  for (let cell = 0; cell < CELLS; cell++) {
    const asker = askers[cell];
    fillBox(context, place(cell), 2, asker === undefined ? palette.well : palette.node(asker));
  }
}

/** The server's ids are its nodes' positions. */
export function paintModelledCard(
  scene: Scene,
  { threads, flows, links_per_s }: Modelled,
  node: number,
  card: Rect,
): void {
  const [asked, served] = [
    flows.filter((flow) => flow.node === node),
    flows.filter(({ home }) => home === node),
  ];
  const remotePct = (100 * rateOf(asked.filter(({ home }) => home !== node))) / rateOf(asked);
  const servedShare = rateOf(served) / rateOf(flows);
  const count = threads[node] ?? 0;
  paintNodeCard(scene, node, card, {
    figure: {
      text: known(servedShare) ? `${card.w < WIDE_CARD ? "" : "serves "}${percent(100 * servedShare)}` : "",
      meaning: "The share of the process’s traffic that this node’s memory would serve.",
      size: 16,
    },
    hot: servedShare > LOPSIDED && links_per_s.some((rate) => rate > 0),
    paintContents(room) {
      room.takeTop(6);
      if (room.free.h < 2 * CAPTION + THREAD_PITCH) return;
      const remote = known(remotePct) ? [`${percent(remotePct)} remote`] : [];
      caption(scene, room.takeTop(CAPTION), [plural(count, "thread")], remote);
      paintThreads(scene, room.takeTop(THREAD_PITCH), node, count);
      caption(scene, room.takeTop(CAPTION + 4), ["Traffic to its memory", "Traffic"], []);
      paintServed(scene, room.free, served, rateOf(flows));
    },
  });
}

export const modelledTable = ({ flows }: Modelled) => ({
  title: "Modelled traffic",
  head: ["Threads’ node", "Memory’s node", "Samples per second"],
  rows: flows.map(({ node, home, per_s }) => [node, home, per_s]),
});
