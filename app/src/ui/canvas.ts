// Drawing helpers, in design pixels.
import type { Palette } from "../theme/palette";
import type { Size } from "./useSize";

export type Context = CanvasRenderingContext2D;

export interface Point {
  x: number;
  y: number;
}

export interface Rect extends Point {
  w: number;
  h: number;
}

export const inset = (r: Rect, by: number): Rect => ({
  x: r.x + by,
  y: r.y + by,
  w: r.w - 2 * by,
  h: r.h - 2 * by,
});
export const centre = (r: Rect): Point => ({ x: r.x + r.w / 2, y: r.y + r.h / 2 });
export const contains = (r: Rect, p: Point) =>
  p.x >= r.x && p.x <= r.x + r.w && p.y >= r.y && p.y <= r.y + r.h;
export const overlap = (a: Rect, b: Rect) =>
  a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;
export const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));

let diversion: ((canvas: HTMLCanvasElement, size: Size) => Context) | undefined;

/** While it is set, painting goes to the contexts that it gives, and the canvases stay as they are. */
export function divertPainting(to: typeof diversion): void {
  diversion = to;
}

/** Fits the canvas to its size and the screen's density, and clears it. */
export function begin(canvas: HTMLCanvasElement | null, size: Size): Context | null {
  if (canvas && diversion) return diversion(canvas, size);
  const context = canvas?.getContext("2d");
  if (!canvas || !context) return null;
  const scale = size.zoom * devicePixelRatio;
  const [width, height] = [Math.round(size.width * scale), Math.round(size.height * scale)];
  if (canvas.width !== width || canvas.height !== height || !canvas.style.width) {
    Object.assign(canvas, { width, height });
    // Whole device pixels: stretching to a fractional size would blur the text.
    Object.assign(canvas.style, {
      width: `${width / devicePixelRatio}px`,
      height: `${height / devicePixelRatio}px`,
    });
  }
  context.setTransform(scale, 0, 0, scale, 0, 0);
  context.clearRect(0, 0, size.width + 1, size.height + 1);
  return context;
}

/** Starts a path through the points. */
export function outline(context: Context, points: Point[]): void {
  context.beginPath();
  for (const { x, y } of points) context.lineTo(x, y);
}

/** A box without its upper right corner, which is how a dirty line or page is drawn. */
export function fillDogEared(context: Context, { x, y, w, h }: Rect, cut: Point, colour: string): void {
  const [right, bottom] = [x + w, y + h];
  outline(context, [
    { x, y },
    { x: right - cut.x, y },
    { x: right, y: y + cut.y },
    { x: right, y: bottom },
    { x, y: bottom },
  ]);
  context.fillStyle = colour;
  context.fill();
}

export function fillBox(context: Context, r: Rect, radius: number, colour: string): void {
  if (r.w <= 0 || r.h <= 0) return;
  context.fillStyle = colour;
  // Rounding is invisible on tiny marks and costs most of their drawing time.
  if (radius < 1.5) {
    context.fillRect(r.x, r.y, r.w, r.h);
    return;
  }
  context.beginPath();
  context.roundRect(r.x, r.y, r.w, r.h, radius);
  context.fill();
}

export function strokeBox(context: Context, r: Rect, radius: number, colour: string, width = 1): void {
  const edge = inset(r, width / 2);
  context.strokeStyle = colour;
  context.lineWidth = width;
  if (radius < 1.5) {
    context.strokeRect(edge.x, edge.y, edge.w, edge.h);
    return;
  }
  context.beginPath();
  context.roundRect(edge.x, edge.y, edge.w, edge.h, radius);
  context.stroke();
}

/** Where to write, and in which colours. A stage's scene is one. */
export interface Pen {
  context: Context;
  palette: Palette;
}

export interface Lettering {
  size?: number;
  weight?: number;
  colour?: string;
  align?: CanvasTextAlign;
  /** The width available. The first wording that fits is written, or none. */
  room?: number;
}

const fontOf = (palette: Palette, { weight = 400, size = 12 }: Lettering) =>
  `${weight} ${size}px ${palette.font}`;

export function widthOf({ context, palette }: Pen, text: string, style: Lettering): number {
  context.font = fontOf(palette, style);
  return context.measureText(text).width;
}

/** Writes text with its middle at `at.y`, and returns its width. */
export function write(
  { context, palette }: Pen,
  wordings: string | string[],
  at: Point,
  style: Lettering = {},
) {
  context.font = fontOf(palette, style);
  context.textAlign = style.align ?? "left";
  context.textBaseline = "middle";
  context.fillStyle = style.colour ?? palette.text;
  for (const text of [wordings].flat()) {
    const { width } = context.measureText(text);
    if (width > (style.room ?? Number.POSITIVE_INFINITY)) continue;
    context.fillText(text, at.x, at.y + 0.5);
    return width;
  }
  return 0;
}
