// The page's words as SVG text, line by line where the browser has put them.
import { add, paint, pixels } from "./shapes";

/** The part of the page that the ancestors of a text let through. */
export interface Window {
  box: DOMRect;
  /** Whether a line that runs out of it ends in "…". */
  elides: boolean;
}

const SLACK_PX = 1.5;

export function drawLine(into: Element, text: string, box: DOMRect, style: CSSStyleDeclaration): Element {
  const size = pixels(style.fontSize);
  const line = add(into, "text", {
    x: box.x,
    y: box.y + box.height / 2 + 0.36 * size,
    ...paint("fill", style.color),
    "font-size": size,
    "font-weight": style.fontWeight,
    "font-style": style.fontStyle,
    style: `font-variant-numeric:${style.fontVariantNumeric};letter-spacing:${style.letterSpacing};white-space:pre`,
    // A dotted line promises an explanation, which a picture cannot give.
    "text-decoration": style.textDecorationStyle === "dotted" ? "none" : style.textDecorationLine,
    ...(style.fontFamily.includes("monospace") && { "font-family": style.fontFamily }),
  });
  line.textContent = text;
  return line;
}

/** A word that is only partly in the window is left out, since half a number reads as another number. */
export function drawText(
  into: Element,
  node: Text,
  style: CSSStyleDeclaration,
  { box: window, elides }: Window,
) {
  const range = document.createRange();
  const boxesOf = (from: number, to: number) => {
    range.setStart(node, from);
    range.setEnd(node, to);
    return [...range.getClientRects()];
  };
  const lines: { from: number; to: number; box: DOMRect; right: number; isCut: boolean }[] = [];
  function place(from: number, to: number): void {
    const boxes = boxesOf(from, to).filter(({ width }) => width > 0);
    const [box] = boxes;
    if (!box) return;
    // A word may break at a hyphen, or anywhere if it is long.
    if (boxes.some(({ y }) => Math.abs(y - box.y) > 2) && to - from > 1) {
      for (let at = from; at < to; at++) place(at, at + 1);
      return;
    }
    const [last, margin] = [lines.at(-1), box.height / 4];
    const line = last && Math.abs(last.box.y - box.y) < 2 ? last : undefined;
    if (box.top + margin < window.top || box.bottom - margin > window.bottom) return;
    if (box.left < window.left - SLACK_PX || box.left > window.right) return;
    const isCut = box.right > window.right + SLACK_PX;
    if (isCut && !elides) return;
    if (line) Object.assign(line, { to, right: box.right, isCut });
    else lines.push({ from, to, box, right: box.right, isCut });
  }
  for (const word of node.data.matchAll(/\S+/g)) place(word.index, word.index + word[0].length);

  const ellipsisPx = pixels(style.fontSize);
  for (let { from, to, box, right, isCut } of lines) {
    while (isCut && to > from && (boxesOf(to - 1, to)[0]?.right ?? 0) > window.right - ellipsisPx) to--;
    const text = node.data.slice(from, to);
    const spaced = style.whiteSpaceCollapse === "collapse" ? text.replace(/[ \n\t]+/g, " ") : text;
    const line = drawLine(into, isCut ? `${spaced.replace(/[\d.,]+$/, "")}…` : spaced, box, style);
    // A program that lacks the font then still keeps the line out of its neighbour.
    if (!isCut) line.setAttribute("textLength", String(right - box.x));
  }
}
