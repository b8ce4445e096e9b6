// A part of the page as plain SVG shapes and text. The libraries for this wrap HTML in a foreignObject, which
// slide and drawing programs leave blank.
import fontUrl from "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2?url";
import { sort } from "d3";
import { contentBox, cutToShape, drawBox, drawOutline, outlineOf, paddingBox } from "./boxes";
import { recordCanvases } from "./canvases";
import { add, clipped, itemsOf, paint, pixels, placed, snapped } from "./shapes";
import { withStandIn } from "./standIn";
import { drawLine, drawText, type Window } from "./text";

/** Controls that mean nothing in a picture. */
const LEFT_OUT = [
  ".visually-hidden, .button.icon, .link:not(.pane-view *), .node-button, .gesture, .scroll-cue, [popover], progress",
  ".speed, .dock-head .segmented, .period-fields, [type=range], [type=checkbox], [type=file]",
].join();
const PAINT = [
  ["fill", "fill-opacity", "fill-rule", "opacity", "display", "visibility", "paint-order"],
  ["stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "stroke-linecap", "stroke-linejoin"],
  ["marker-start", "marker-end", "text-anchor", "dominant-baseline", "text-decoration"],
  ["font-family", "font-size", "font-weight", "font-style", "letter-spacing"],
].flat();
const PNG_SCALE = 2;
const NOTE_PX = 24;
const EVERYWHERE: Window = { box: new DOMRect(-1e6, -1e6, 2e6, 2e6), elides: false };

/** The style sheets stay behind, so what they give each shape goes into its attributes. */
function copySvg(source: SVGSVGElement): Element {
  const copy = document.importNode(source, true);
  const copies = [copy, ...copy.querySelectorAll("*")];
  for (const [at, element] of [source, ...source.querySelectorAll("*")].entries()) {
    const style = getComputedStyle(element);
    const set = (key: string, value: string | number) => copies[at]?.setAttribute(key, String(value));
    for (const property of PAINT) set(property, style.getPropertyValue(property));
    for (const part of ["fill", "stroke"] as const) {
      if (!/^(color|okl|rgba)/.test(style[part])) continue;
      const opacity = `${part}-opacity`;
      const painted = paint(part, style[part]);
      set(part, painted[part] ?? "none");
      set(opacity, Number(painted[opacity]) * Number(style.getPropertyValue(opacity)));
    }
    if (at > 0 && element instanceof SVGGraphicsElement && transformOf(style))
      set("transform", `${transformOf(style)}`);
    copies[at]?.removeAttribute("class");
    set("style", `font-variant-numeric:${style.fontVariantNumeric}`);
  }
  copy.setAttribute("overflow", getComputedStyle(source).overflow === "visible" ? "visible" : "hidden");
  return copy;
}

/** CSS's four ways to move a box, as one matrix. */
function transformOf(style: CSSStyleDeclaration, box = new DOMRect()): DOMMatrix | null {
  const { translate, rotate, scale, transform } = style;
  if ([translate, rotate, scale, transform].every((value) => value === "none")) return null;
  const [[dx = "", dy = ""], [x = "", y = ""]] = [
    itemsOf(translate, " "),
    itemsOf(style.transformOrigin, " "),
  ];
  const [wide = 1, high = wide] = scale === "none" ? [] : itemsOf(scale, " ").map(Number);
  const origin = { x: box.x + pixels(x), y: box.y + pixels(y) };
  return new DOMMatrix()
    .translate(origin.x + pixels(dx, box.width), origin.y + pixels(dy, box.height))
    .rotate(Number.parseFloat(rotate) || 0)
    .scale(wide, high)
    .multiply(new DOMMatrix(transform))
    .translate(-origin.x, -origin.y);
}

/** The browser measures only upright boxes. So the element is put straight, and its group is turned instead. */
function straighten(into: Element, element: HTMLElement | SVGElement, style: CSSStyleDeclaration): Element {
  if (!transformOf(style)) return into;
  const turned = document.createElement("div").style;
  for (const property of ["translate", "rotate", "scale", "transform", "transform-origin"])
    turned.setProperty(property, style.getPropertyValue(property));
  // A transform that moves nothing, so that what is placed within the element stays there.
  Object.assign(element.style, { translate: "none", rotate: "none", scale: "none", transform: "scale(1)" });
  return add(into, "g", { transform: `${transformOf(turned, element.getBoundingClientRect())}` });
}

/** What is positioned lies over what is not. */
function layerOf(node: Node): number {
  const style = node instanceof Element ? getComputedStyle(node) : undefined;
  return !style || style.position === "static" ? 0 : Number(style.zIndex) || 0.5;
}

function drawField(
  into: Element,
  field: HTMLInputElement | HTMLSelectElement,
  box: DOMRect,
  style: CSSStyleDeclaration,
) {
  const inside = contentBox(box, style);
  const text = field instanceof HTMLSelectElement ? (field.selectedOptions[0]?.text ?? "") : field.value;
  const line = drawLine(clipped(into, "rect", placed(box)), text, inside, style);
  const anchor = { center: "middle", right: "end" }[style.textAlign];
  if (!anchor) return;
  line.setAttribute("text-anchor", anchor);
  line.setAttribute("x", String(anchor === "end" ? inside.right : inside.x + inside.width / 2));
}

function narrowed({ box: outer }: Window, inner: DOMRect, style: CSSStyleDeclaration): Window {
  const [x, y] = [Math.max(outer.left, inner.left), Math.max(outer.top, inner.top)];
  const [right, bottom] = [Math.min(outer.right, inner.right), Math.min(outer.bottom, inner.bottom)];
  const box = new DOMRect(x, y, Math.max(0, right - x), Math.max(0, bottom - y));
  return { box, elides: style.textOverflow === "ellipsis" };
}

interface Sources {
  originalOf: (copy: Element) => Element | undefined;
  canvases: Map<Element, Element>;
}

function draw(parent: Element, element: Element, window: Window, sources: Sources): void {
  const style = getComputedStyle(element);
  const isDrawn = element instanceof HTMLElement || element instanceof SVGSVGElement;
  const isSeen = style.display === "contents" || element.checkVisibility({ visibilityProperty: true });
  if (!isDrawn || !isSeen || element.matches(LEFT_OUT)) return;
  const faded = style.opacity === "1" ? parent : add(parent, "g", { opacity: style.opacity });
  const turned = straighten(faded, element, style);
  const box = element.getBoundingClientRect();
  const group = cutToShape(turned, box, style);
  const original = sources.originalOf(element) ?? element;
  const drawing = element instanceof SVGSVGElement ? copySvg(element) : sources.canvases.get(original);
  if (drawing) {
    for (const [key, value] of Object.entries({
      ...placed(snapped(box)),
      width: box.width,
      height: box.height,
    }))
      drawing.setAttribute(key, String(value));
    group.append(drawing);
    return;
  }
  for (const piece of element.getClientRects()) drawBox(group, snapped(piece), style);
  if (original instanceof HTMLSelectElement || original instanceof HTMLInputElement) {
    drawField(group, original, box, style);
    return;
  }
  const clips = style.overflow !== "visible" && box.width > 0;
  const into = clips ? clipped(group, "path", { d: outlineOf(paddingBox(box, style), style) }) : group;
  // What has been moved no longer lies where it is measured, so only the clipping path can cut it.
  const around = turned === faded ? window : EVERYWHERE;
  const within = clips ? narrowed(around, paddingBox(box, style), style) : around;
  const isFolded = element instanceof HTMLDetailsElement && !element.open;
  for (const child of sort(element.childNodes, layerOf)) {
    if (child instanceof Text && !isFolded) drawText(into, child, style, within);
    else if (child instanceof Element) draw(into, child, within, sources);
  }
  // Outside a pane's picture, an outline is a lesson's pointer.
  if (element.closest(".pane-view")) drawOutline(group, box, style);
}

async function fontRule(): Promise<string> {
  const bytes = new Uint8Array(await (await fetch(fontUrl)).arrayBuffer());
  const data = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `@font-face{font-family:"Inter Variable";font-weight:100 900;src:url(data:font/woff2;base64,${data})}`;
}

export async function svgOf(shown: Element): Promise<Blob> {
  const [canvases, font] = await Promise.all([recordCanvases(), fontRule()]);
  const page = getComputedStyle(document.body);
  const picture = withStandIn(shown, ({ element, originalOf, isPartial }) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const [x, y] = [Math.floor(left) - 1, Math.floor(top) - 1];
    const [width, height] = [Math.ceil(right) + 1 - x, Math.ceil(bottom) + 1 - y + (isPartial ? NOTE_PX : 0)];
    const root = add(document.createElement("div"), "svg", {
      width,
      height,
      viewBox: `${x} ${y} ${width} ${height}`,
      "font-family": page.fontFamily,
    });
    add(root, "style").textContent = font;
    add(root, "rect", { x, y, width, height, fill: page.backgroundColor });
    draw(root, element, EVERYWHERE, { originalOf, canvases });
    const note = "The table is too large for a picture. Its CSV file has all of it.";
    if (isPartial) drawLine(root, note, new DOMRect(left, bottom, width, NOTE_PX), page);
    return root;
  });
  return new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
}

export async function pngOf(element: Element): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(await svgOf(element));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const canvas = new OffscreenCanvas(PNG_SCALE * image.width, PNG_SCALE * image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
