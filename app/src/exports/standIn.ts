// A copy of the page that exists only while a picture is taken, and is changed so that all of it can be measured.
import { max } from "d3";

/** Tables and lists, of which a picture holds all rows and columns, however they are scrolled on screen. */
const UNROLLED = ".sheet-scroll, .scrolled, .table-scroll, :has(> table)";
/** At twice this, a PNG is as large as browsers draw. */
const LARGEST_PX = 8000;
const MOST_ROUNDS = 12;
const RULES = `
  .stand-in, .stand-in * { transition: none !important; animation: none !important; scroll-behavior: auto !important }
  .stand-in [data-spelt-out]::before, .stand-in [data-spelt-out]::after { content: none !important }`;

export interface StandIn {
  element: HTMLElement;
  /** The element on screen of which one is the copy. */
  originalOf: (copy: Element) => Element | undefined;
  /** Whether a table was too large to unroll. */
  isPartial: boolean;
}

const withDescendants = (element: Element) => [element, ...element.querySelectorAll("*")];

/** Marks that a style sheet adds before and after an element have no box to measure, so they become elements. */
function spellOutMarks(root: Element): void {
  const marks = withDescendants(root).flatMap((holder) =>
    (["before", "after"] as const).flatMap((place) => {
      const style = holder instanceof HTMLElement ? getComputedStyle(holder, `::${place}`) : undefined;
      if (!style || ["none", "normal"].includes(style.content)) return [];
      const mark = document.createElement("x-mark");
      for (const property of style) mark.style.setProperty(property, style.getPropertyValue(property));
      // What follows a slash is for screen readers.
      mark.textContent = /^"([^"]*)"/.exec(style.content)?.[1] ?? "";
      return { holder, place, mark };
    }),
  );
  for (const { holder, place, mark } of marks) {
    holder.setAttribute("data-spelt-out", "");
    holder[place === "before" ? "prepend" : "append"](mark);
  }
}

/** Enlarges the root until its tables need no scrolling. Says whether they fit. */
function unroll(root: HTMLElement): boolean {
  const tables = [...root.querySelectorAll<HTMLElement>(UNROLLED)].filter((box) =>
    getComputedStyle(box).overflow.includes("auto"),
  );
  const panes = Math.max(1, root.querySelectorAll(".pane").length);
  let { width, height } = root.getBoundingClientRect();
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const wider = max(tables, (box) => box.scrollWidth - box.clientWidth) ?? 0;
    const higher = max(tables, (box) => box.scrollHeight - box.clientHeight) ?? 0;
    if (wider <= 1 && higher <= 1) return true;
    for (const box of tables) Object.assign(box.style, { maxHeight: "none", scrollbarWidth: "none" });
    width = Math.min(LARGEST_PX, width + panes * wider);
    height = Math.min(LARGEST_PX, height + higher);
    Object.assign(root.style, {
      flex: "none",
      width: `${width}px`,
      height: `${height}px`,
      maxHeight: "none",
    });
  }
  return false;
}

/** The browser paints nothing while `use` runs, so nobody sees the copy. */
export function withStandIn<T>(shown: Element, use: (standIn: StandIn) => T): T {
  const page = shown.closest("#root") ?? shown;
  const holder = Object.assign(document.createElement("div"), { className: "stand-in" });
  holder.style.cssText = `position: fixed; top: 0; left: 0; width: ${page.clientWidth}px`;
  holder.append(page.cloneNode(true), Object.assign(document.createElement("style"), { textContent: RULES }));
  const [originals, copies] = [withDescendants(page), [...holder.querySelectorAll("*")]];
  const originalOf = new Map(copies.map((copy, at) => [copy, originals[at]]));
  const element = copies[originals.indexOf(shown)];
  if (!(element instanceof HTMLElement)) throw new Error("The picture is no longer on screen.");
  document.body.append(holder);
  try {
    // On a phone the dock has no box of its own.
    if (getComputedStyle(element).display === "contents") element.style.display = "flex";
    const isPartial = !unroll(element);
    spellOutMarks(element);
    for (const copy of withDescendants(element)) {
      const { scrollLeft = 0, scrollTop = 0 } = originalOf.get(copy) ?? {};
      if (scrollLeft || scrollTop) copy.scrollTo(scrollLeft, scrollTop);
    }
    return use({ element, originalOf: (copy) => originalOf.get(copy), isPartial });
  } finally {
    holder.remove();
  }
}
