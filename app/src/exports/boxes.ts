// An element's box as shapes: its ground, rings and borders.
import { drawGradients } from "./gradients";
import { add, clipped, itemsOf, paint, pixels, plain } from "./shapes";

const SIDES = ["top", "right", "bottom", "left"] as const;
type Side = (typeof SIDES)[number];

export function shrunk(box: DOMRect, by: (side: Side) => number): DOMRect {
  const [top, left] = [by("top"), by("left")];
  const [width, height] = [box.width - left - by("right"), box.height - top - by("bottom")];
  return new DOMRect(box.x + left, box.y + top, Math.max(0, width), Math.max(0, height));
}

const borderWidth = (style: CSSStyleDeclaration, side: Side) =>
  pixels(style.getPropertyValue(`border-${side}-width`));

export const paddingBox = (box: DOMRect, style: CSSStyleDeclaration) =>
  shrunk(box, (side) => borderWidth(style, side));

export const contentBox = (box: DOMRect, style: CSSStyleDeclaration) =>
  shrunk(paddingBox(box, style), (side) => pixels(style.getPropertyValue(`padding-${side}`)));

/** The path round a box, with the element's corners, `inset` pixels further in. */
export function outlineOf(box: DOMRect, style: CSSStyleDeclaration, inset = 0): string {
  const { left, top, right, bottom, width, height } = shrunk(box, () => inset);
  const [a = 0, b = 0, c = 0, d = 0] = ["top-left", "top-right", "bottom-right", "bottom-left"].map(
    (corner) => {
      const radius = pixels(style.getPropertyValue(`border-${corner}-radius`), box.width);
      return radius && Math.max(0, Math.min(radius - inset, width / 2, height / 2));
    },
  );
  const turn = (radius: number, x: number, y: number) => `A${radius} ${radius} 0 0 1 ${x} ${y}`;
  return [
    `M${left + a} ${top}H${right - b}${turn(b, right, top + b)}V${bottom - c}${turn(c, right - c, bottom)}`,
    `H${left + d}${turn(d, left, bottom - d)}V${top + a}${turn(a, left + a, top)}Z`,
  ].join("");
}

/** Sharp shadows are the app's rings and bars. Blurred ones only decorate. */
function drawRings(into: Element, box: DOMRect, style: CSSStyleDeclaration, inside: boolean): void {
  for (const shadow of itemsOf(style.boxShadow, ",")) {
    const [colour = "", ...lengths] = itemsOf(shadow, " ");
    const [dx = 0, dy = 0, blur, spread = 0] = lengths.map((length) => pixels(length));
    if (blur !== 0 || shadow.endsWith("inset") !== inside) continue;
    const own = inside ? paddingBox(box, style) : box;
    const moved = new DOMRect(own.x + dx, own.y + dy, own.width, own.height);
    const [edge, other] = [outlineOf(own, style), outlineOf(moved, style, inside ? spread : -spread)];
    add(clipped(into, "path", { d: inside ? edge : other }), "path", {
      d: edge + other,
      "fill-rule": "evenodd",
      ...paint("fill", colour),
    });
  }
}

function penOf(style: CSSStyleDeclaration, line: string) {
  const of = (property: string) => style.getPropertyValue(`${line}-${property}`);
  const width = of("style") === "none" ? 0 : pixels(of("width"));
  if (width === 0 || plain(of("color")).opacity === 0) return null;
  const dashes = { dashed: `${3 * width} ${2 * width}`, dotted: `${width}` }[of("style")] ?? "none";
  return { fill: "none", ...paint("stroke", of("color")), "stroke-width": width, "stroke-dasharray": dashes };
}

function drawBorders(into: Element, box: DOMRect, style: CSSStyleDeclaration): void {
  const pens = SIDES.map((side) => penOf(style, `border-${side}`));
  const [first] = pens;
  if (first && pens.every((pen) => JSON.stringify(pen) === JSON.stringify(first))) {
    add(into, "path", { d: outlineOf(box, style, first["stroke-width"] / 2), ...first });
    return;
  }
  const middle = shrunk(box, (side) => borderWidth(style, side) / 2);
  for (const [at, side] of SIDES.entries()) {
    const d =
      at % 2 ? `M${middle[side]} ${box.top}V${box.bottom}` : `M${box.left} ${middle[side]}H${box.right}`;
    if (pens[at]) add(into, "path", { d, ...pens[at] });
  }
}

export function drawBox(into: Element, box: DOMRect, style: CSSStyleDeclaration): void {
  drawRings(into, box, style, false);
  if (plain(style.backgroundColor).opacity > 0)
    add(into, "path", { d: outlineOf(box, style), ...paint("fill", style.backgroundColor) });
  if (style.backgroundImage.includes("gradient")) {
    const origin = (style.backgroundOrigin === "content-box" ? contentBox : paddingBox)(box, style);
    drawGradients(clipped(into, "path", { d: outlineOf(box, style) }), origin, style);
  }
  drawRings(into, box, style, true);
  drawBorders(into, box, style);
}

export function drawOutline(into: Element, box: DOMRect, style: CSSStyleDeclaration): void {
  const pen = penOf(style, "outline");
  if (pen)
    add(into, "path", {
      d: outlineOf(box, style, -pixels(style.outlineOffset) - pen["stroke-width"] / 2),
      ...pen,
    });
}

/** The group for an element that `clip-path` cuts to a shape, such as a diamond. */
export function cutToShape(into: Element, box: DOMRect, style: CSSStyleDeclaration): Element {
  const [, corners] = /^polygon\((.*)\)$/.exec(style.clipPath) ?? [];
  if (!corners) return into;
  const points = itemsOf(corners, ",").map((corner) => {
    const [x = "", y = ""] = itemsOf(corner, " ");
    return `${box.x + pixels(x, box.width)},${box.y + pixels(y, box.height)}`;
  });
  return clipped(into, "polygon", { points: points.join(" ") });
}
