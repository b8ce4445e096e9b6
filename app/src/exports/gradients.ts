// CSS's linear gradients, with which the app draws ramps, hatching and bars, as SVG's.
import { add, define, itemsOf, pixels, placed, plain } from "./shapes";

const SIDES: Record<string, number> = { "to top": 0, "to right": 90, "to bottom": 180, "to left": 270 };

/** Each stop's distance along the gradient's line, by CSS's rules: none goes back, and those left out are spread evenly. */
function distancesOf(given: (number | undefined)[], length: number): number[] {
  let farthest = -Infinity;
  const fixed = given.map((distance, at) => {
    const own = distance ?? (at === 0 ? 0 : at === given.length - 1 ? length : undefined);
    farthest = Math.max(farthest, own ?? farthest);
    return own === undefined ? undefined : farthest;
  });
  return fixed.map((distance, at) => {
    if (distance !== undefined) return distance;
    const before = fixed.findLastIndex((other, place) => place < at && other !== undefined);
    const after = fixed.findIndex((other, place) => place > at && other !== undefined);
    const [from = 0, to = length] = [fixed[before], fixed[after]];
    return from + ((to - from) * (at - before)) / (after - before);
  });
}

function drawGradient(into: Element, image: string, area: DOMRect): void {
  const [, repeats, list] = /^(repeating-)?linear-gradient\((.*)\)$/.exec(image) ?? [];
  if (!list || area.width <= 0 || area.height <= 0) return;
  const [first = "", ...rest] = itemsOf(list, ",");
  const degrees = first.endsWith("deg") ? Number.parseFloat(first) : SIDES[first];
  const angle = ((degrees ?? 180) * Math.PI) / 180;
  const [dx, dy] = [Math.sin(angle), -Math.cos(angle)];
  const length = Math.abs(area.width * dx) + Math.abs(area.height * dy);
  const stops = (degrees === undefined ? [first, ...rest] : rest).flatMap((stop) => {
    const [colour = "", ...places] = itemsOf(stop, " ");
    const distances = places.length > 0 ? places.map((place) => pixels(place, length)) : [undefined];
    return distances.map((distance) => ({ ...plain(colour), distance }));
  });
  const distances = distancesOf(
    stops.map(({ distance }) => distance),
    length,
  );
  const [from = 0, to = length] = repeats ? [distances[0], distances.at(-1)] : [];
  const x = (distance: number) => area.x + area.width / 2 + dx * (distance - length / 2);
  const y = (distance: number) => area.y + area.height / 2 + dy * (distance - length / 2);
  const { element, url } = define(into, "linearGradient", {
    gradientUnits: "userSpaceOnUse",
    spreadMethod: repeats ? "repeat" : "pad",
    ...{ x1: x(from), y1: y(from), x2: x(to), y2: y(to) },
  });
  for (const [at, { colour, opacity }] of stops.entries()) {
    const offset = ((distances[at] ?? 0) - from) / (to - from);
    add(element, "stop", { offset, "stop-color": colour, "stop-opacity": opacity });
  }
  add(into, "rect", { ...placed(area), fill: url });
}

/** `box` is the one that `background-origin` names. */
export function drawGradients(into: Element, box: DOMRect, style: CSSStyleDeclaration): void {
  const pairOf = (list: string, layer: number) => {
    const items = itemsOf(list, ",");
    return itemsOf(items[layer % items.length] ?? "", " ");
  };
  const extent = (size = "auto", whole: number) => (size === "auto" ? whole : pixels(size, whole));
  // The first layer lies on top.
  for (const [layer, image] of [...itemsOf(style.backgroundImage, ",").entries()].reverse()) {
    const [across, down] = pairOf(style.backgroundSize, layer);
    const [width, height] = [extent(across, box.width), extent(down, box.height)];
    const [left = "", top = ""] = pairOf(style.backgroundPosition, layer);
    const [x, y] = [box.x + pixels(left, box.width - width), box.y + pixels(top, box.height - height)];
    drawGradient(into, image, new DOMRect(x, y, width, height));
  }
}
