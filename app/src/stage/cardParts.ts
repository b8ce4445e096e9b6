// The pieces that any lab's cards are made of.
import { clamp, fillBox, inset, type Rect, strokeBox, write } from "../ui/canvas";
import type { Scene } from "./scene";

export const cardRadius = (card: Rect) => clamp(Math.min(card.w, card.h) * 0.1, 2, 11);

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

export function edgeCard({ context, palette, selection }: Scene, node: number, card: Rect, edge: Edge): void {
  const radius = cardRadius(card);
  if (edge.dashed) context.setLineDash([4, 3]);
  strokeBox(context, card, radius, edge.colour, edge.width);
  context.setLineDash([]);
  if (edge.ringed || (selection?.kind === "node" && selection.node === node))
    strokeBox(context, inset(card, -3), radius + 3, palette.text, 2);
}

export function bar({ context, palette }: Scene, area: Rect, share: number, colour: string): void {
  fillBox(context, area, area.h / 2, palette.well);
  if (!(share > 0)) return;
  fillBox(context, { ...area, w: Math.max(area.h, area.w * Math.min(1, share)) }, area.h / 2, colour);
}

export function caption({ context, palette }: Scene, area: Rect, name: string[], value: string[]): void {
  const y = area.y + area.h / 2;
  const used = write(
    context,
    palette,
    value,
    { x: area.x + area.w, y },
    { align: "right", weight: 500, room: area.w },
  );
  write(context, palette, name, { x: area.x, y }, { colour: palette.muted, room: area.w - used - 6 });
}
