// The pieces that any lab's cards are made of.
import { clamp, fillBox, inset, type Rect, strokeBox, write } from "../ui/canvas";
import { plural } from "../ui/format";
import type { Scene } from "./scene";

const TAG_HEIGHT = 15;

export const cardRadius = (card: Rect) => clamp(Math.min(card.w, card.h) * 0.1, 2, 11);

/** What is still free of a card, as its rows are taken from it. */
export class Room {
  constructor(public free: Rect) {}

  takeTop(h: number, gap = 0): Rect {
    const { free } = this;
    this.free = { ...free, y: free.y + h + gap, h: free.h - h - gap };
    return { ...free, h };
  }

  takeBottom(h: number): Rect {
    this.free = { ...this.free, h: this.free.h - h };
    return { ...this.free, y: this.free.y + this.free.h, h };
  }
}

/** A node's empty card, which selects the node when clicked. */
export function blankCard({ context, palette, hits }: Scene, node: number, card: Rect, glow?: string): void {
  const radius = cardRadius(card);
  if (glow) {
    // Rings stand in for a blur, which is slow without a GPU.
    context.globalAlpha = 0.06;
    for (const reach of [0.2, 0.45, 0.7])
      fillBox(context, inset(card, -radius * reach), radius * (1 + reach), glow);
    context.globalAlpha = 1;
  }
  fillBox(context, card, radius, palette.raised);
  hits.push({ ...card, selection: { kind: "node", node } });
}

export interface Edge {
  colour: string;
  width?: number;
  dashed?: boolean;
  /** Ringed as if it were selected. */
  ringed?: boolean;
}

/** A node's GPUs and network cards hang on its lower edge, by name if there is room. */
function deviceTag(scene: Scene, node: number, card: Rect): void {
  const { context, palette, machine } = scene;
  const devices = machine?.devices?.filter((device) => device.node === machine.nodes[node]?.id) ?? [];
  if (devices.length === 0 || card.h < 3 * TAG_HEIGHT) return;
  const gpus = devices.filter(({ kind }) => kind === "gpu").map(({ name }) => name);
  const cards = devices.length - gpus.length;
  const counts = [gpus.length > 0 && plural(gpus.length, "GPU"), cards > 0 && plural(cards, "NIC")].filter(
    (own) => own !== false,
  );
  const wordings = [
    devices.map(({ name }) => name),
    [...gpus, ...counts.slice(Math.min(1, gpus.length))],
    counts,
    counts.slice(0, 1),
  ];
  const at = { x: card.x + card.w / 2, y: card.y + card.h - 2 };
  const label = (colour: string) =>
    write(
      scene,
      wordings.map((words) => words.join(" · ")),
      at,
      { size: 11, weight: 600, align: "center", room: card.w - 24, colour },
    );
  const width = label("transparent");
  if (width === 0) return;
  const tag = { x: at.x - width / 2 - 7, y: at.y - TAG_HEIGHT / 2, w: width + 14, h: TAG_HEIGHT };
  fillBox(context, tag, TAG_HEIGHT / 2, palette.panel);
  strokeBox(context, tag, TAG_HEIGHT / 2, palette.node(node));
  label(palette.text);
}

export function edgeCard(scene: Scene, node: number, card: Rect, edge: Edge): void {
  const { context, palette, selection } = scene;
  const radius = cardRadius(card);
  if (edge.dashed) context.setLineDash([4, 3]);
  strokeBox(context, card, radius, edge.colour, edge.width);
  context.setLineDash([]);
  if (edge.ringed || (selection?.kind === "node" && selection.node === node))
    strokeBox(context, inset(card, -3), radius + 3, palette.text, 2);
  deviceTag(scene, node, card);
}

export function bar({ context, palette }: Scene, area: Rect, share: number, colour: string): void {
  fillBox(context, area, area.h / 2, palette.well);
  if (!(share > 0)) return;
  fillBox(context, { ...area, w: Math.max(area.h, area.w * Math.min(1, share)) }, area.h / 2, colour);
}

export function caption(scene: Scene, area: Rect, name: string[], value: string[], meaning?: string): void {
  const { palette, hits } = scene;
  if (meaning) hits.push({ ...area, meaning });
  const y = area.y + area.h / 2;
  const used = write(scene, value, { x: area.x + area.w, y }, { align: "right", weight: 500, room: area.w });
  write(scene, name, { x: area.x, y }, { colour: palette.muted, room: area.w - used - 6 });
}
