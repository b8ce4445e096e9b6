// What the parts of the SVG writer share: elements, colours and computed CSS values.

const SVG = "http://www.w3.org/2000/svg";

export function add(
  parent: Element,
  name: string,
  attributes: Record<string, string | number> = {},
): Element {
  const element = parent.appendChild(document.createElementNS(SVG, name));
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  return element;
}

let definitions = 0;

/** Adds a gradient or a clipping path. `url` refers to it. */
export function define(parent: Element, name: string, attributes: Record<string, string | number> = {}) {
  const id = `defined-${definitions++}`;
  return { element: add(add(parent, "defs"), name, { id, ...attributes }), url: `url(#${id})` };
}

/** A group that shows only what lies inside a shape. */
export function clipped(
  parent: Element,
  shape: string,
  attributes: Record<string, string | number>,
): Element {
  const { element, url } = define(parent, "clipPath");
  add(element, shape, attributes);
  return add(parent, "g", { "clip-path": url });
}

/** As the browser does, so that thin lines stay sharp. */
export function snapped({ left, top, right, bottom }: DOMRect): DOMRect {
  const [x, y] = [Math.round(left), Math.round(top)];
  return new DOMRect(x, y, Math.round(right) - x, Math.round(bottom) - y);
}

export const placed = ({ x, y, width, height }: DOMRect) => ({ x, y, width, height });

const probe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** Any CSS colour in the form that every reader of SVG knows. */
export function plain(colour: string): { colour: string; opacity: number } {
  if (!probe) return { colour, opacity: 1 };
  probe.clearRect(0, 0, 1, 1);
  probe.fillStyle = colour;
  probe.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha = 0] = probe.getImageData(0, 0, 1, 1).data;
  return { colour: `rgb(${red},${green},${blue})`, opacity: alpha / 255 };
}

/** The attributes that paint a shape's inside or its outline in a CSS colour. */
export function paint(part: "fill" | "stroke", cssColour: string) {
  const { colour, opacity } = plain(cssColour);
  return { [part]: colour, [`${part}-opacity`]: opacity };
}

/** The items of a CSS list. A separator inside brackets belongs to its item. */
export function itemsOf(list: string, separator: "," | " "): string[] {
  const items = [""];
  let depth = 0;
  for (const char of list) {
    depth += Number(char === "(") - Number(char === ")");
    if (char === separator && depth === 0) items.push("");
    else items[items.length - 1] += char;
  }
  return items.map((item) => item.trim()).filter(Boolean);
}

/** A computed length in pixels, such as `4px`, `50%` or `calc(100% - 2px)`. */
export function pixels(length: string, whole = 0): number {
  const terms = [...length.replaceAll(" ", "").matchAll(/([+-]?[\d.]+(?:e[+-]?\d+)?)(px|%)/g)];
  return terms.reduce((sum, [, amount, unit]) => sum + Number(amount) * (unit === "%" ? whole / 100 : 1), 0);
}
