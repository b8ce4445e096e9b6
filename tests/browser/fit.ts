// Whether all the words on screen can be read without scrolling, as a class must read them from a projector.
import type { Page } from "@playwright/test";
import { expect } from "./fixtures";
import { holdStill } from "./workbench";

interface Written {
  text: string;
  box: DOMRect;
}

declare global {
  interface HTMLCanvasElement {
    /** Since it was last cleared, in its own pixels. */
    written?: Written[];
  }
}

/** Makes each canvas remember its words, which the page does not hold. Call it before the page loads. */
export const watchCanvases = (page: Page) =>
  page.addInitScript(() => {
    const painter = CanvasRenderingContext2D.prototype;
    const { fillText, clearRect } = painter;
    painter.clearRect = function (...area) {
      this.canvas.written = [];
      clearRect.apply(this, area);
    };
    painter.fillText = function (text, x, y) {
      const ink = this.measureText(text);
      const [from, to] = [
        { x: x - ink.actualBoundingBoxLeft, y: y - ink.actualBoundingBoxAscent },
        { x: x + ink.actualBoundingBoxRight, y: y + ink.actualBoundingBoxDescent },
      ].map((corner) => this.getTransform().transformPoint(corner));
      this.canvas.written?.push({ text, box: new DOMRect(from.x, from.y, to.x - from.x, to.y - from.y) });
      fillText.call(this, text, x, y);
    };
  });

/** Lists that are longer than any screen. Their start or their current row must show, and the rest may scroll. */
const LONG_LISTS = ".inspector, .evidence, .drawer, .scrolled, .order, .listing ol, .sheet-scroll:has(> ol)";

/** Runs in the page. */
function findMisfits(longLists: string): string[] {
  const SLACK_PX = 2;
  const LEAST_PICTURE_PX = { width: 200, height: 180 };
  const LEAST_LIST_PX = 60;
  const LEAST_TYPE_PX = 9;
  /** These cover the picture of a run that is over, on purpose. */
  const MESSAGES = ".failure, .ending, .finish";
  const faults = new Set<string>();
  const nameOf = (element: Element) => element.closest("[class]")?.getAttribute("class");
  const shared = (a: DOMRect, b: DOMRect) => ({
    across: Math.min(a.right, b.right) - Math.max(a.left, b.left),
    down: Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top),
  });
  const isWithin = (box: DOMRect, frame: DOMRect) => {
    const { across, down } = shared(box, frame);
    return across >= Math.abs(box.width) - SLACK_PX && down >= Math.abs(box.height) - SLACK_PX;
  };
  const isShown = (element: Element) =>
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
    !element.closest(".visually-hidden, option, style");

  /** The nearest ancestor that hides some of the box. A pane's words must also stay inside the pane. */
  function cutter(element: Element, box: DOMRect): Element | undefined {
    for (let frame: Element | null = element; frame; frame = frame.parentElement) {
      const { overflow, contain, display } = getComputedStyle(frame);
      const clips =
        overflow !== "visible" ||
        contain.includes("paint") ||
        frame.matches(".pane, .dock, .trace-panel, #root");
      if (clips && display !== "contents" && !isWithin(box, frame.getBoundingClientRect())) return frame;
    }
  }

  const words: (Written & { element: Element })[] = [];
  function note(element: Element, text: string, box: DOMRect): void {
    const frame = cutter(element, box);
    if (!frame) words.push({ element, text, box });
    else if (!frame.closest(longLists) || element.closest("[aria-current=step]"))
      faults.add(`cut off by ${nameOf(frame)}: ${text}`);
  }

  const range = document.createRange();
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    const [element, text] = [node.parentElement, node.textContent ?? ""];
    if (!element || !text.trim() || !isShown(element)) continue;
    range.selectNodeContents(node);
    const lines = [...range.getClientRects()].filter(({ width }) => width > 0);
    const scale = element instanceof SVGGraphicsElement ? element.getScreenCTM() : null;
    const size =
      Number.parseFloat(getComputedStyle(element).fontSize) * (scale ? Math.hypot(scale.a, scale.b) : 1);
    if (size < LEAST_TYPE_PX) faults.add(`too small in ${nameOf(element)}: ${size.toFixed(1)} px`);
    // A line's box is higher than its letters.
    for (const { x, y, width, height } of lines)
      note(element, text.slice(0, 40), new DOMRect(x, y + height / 5, width, (3 * height) / 5));
    for (const word of lines.length > 1 ? text.matchAll(/\p{L}+/gu) : []) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map(({ y }) => y)).size > 1)
        faults.add(`broken in ${nameOf(element)}: ${word[0]}`);
    }
  }
  for (const canvas of document.querySelectorAll("canvas")) {
    const frame = canvas.getBoundingClientRect();
    for (const { text, box } of canvas.written ?? []) {
      const { left, top, width, height } = box;
      note(canvas, text, new DOMRect(frame.x + left, frame.y + top, Math.abs(width), Math.abs(height)));
    }
  }

  for (const [at, a] of words.entries()) {
    for (const b of words.slice(at + 1)) {
      const { across, down } = shared(a.box, b.box);
      const isMessage = Boolean(a.element.closest(MESSAGES)) !== Boolean(b.element.closest(MESSAGES));
      if (across > SLACK_PX && down > SLACK_PX && a.text !== b.text && !isMessage)
        faults.add(`overlap in ${nameOf(a.element)}: ${a.text} / ${b.text}`);
    }
  }
  for (const picture of document.querySelectorAll(".pane-view")) {
    const box = picture.getBoundingClientRect();
    if (box.width < LEAST_PICTURE_PX.width || box.height < LEAST_PICTURE_PX.height)
      faults.add(`squeezed: a picture of ${Math.round(box.width)} × ${Math.round(box.height)}`);
  }
  for (const list of document.querySelectorAll(".scrolled, .sheet-scroll")) {
    const { clientWidth, clientHeight, scrollWidth, scrollHeight } = list;
    const needs = list.matches(longLists) ? Math.min(scrollHeight, LEAST_LIST_PX) : scrollHeight;
    if (isShown(list) && (clientHeight < needs - SLACK_PX || clientWidth < scrollWidth - SLACK_PX))
      faults.add(
        `scrolls: ${nameOf(list)} shows ${clientWidth} × ${clientHeight} of ${scrollWidth} × ${scrollHeight}`,
      );
  }
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  for (const menu of document.querySelectorAll("select")) {
    if (!ruler || !isShown(menu)) continue;
    const { fontWeight, fontSize, fontFamily, paddingLeft, paddingRight } = getComputedStyle(menu);
    ruler.font = `${fontWeight} ${fontSize} ${fontFamily}`;
    const text = menu.selectedOptions[0]?.text ?? "";
    const room = menu.clientWidth - Number.parseFloat(paddingLeft) - Number.parseFloat(paddingRight);
    if (ruler.measureText(text).width > 1.05 * room) faults.add(`cut off in a menu: ${text}`);
  }
  for (const part of document.querySelectorAll(".pane, .trace-panel, .transport, .lesson-foot, .chart")) {
    if (isShown(part) && cutter(part, part.getBoundingClientRect()))
      faults.add(`out of sight: ${nameOf(part)}`);
  }
  return [...faults];
}

const PROJECTORS = [
  { width: 1024, height: 768 },
  { width: 1280, height: 720 },
];

/** Nothing is cut off, broken in mid-word, overlapping, squeezed or out of sight. */
export async function expectToFitProjectors(page: Page, scene: string): Promise<void> {
  await expect(page.locator(".stack :is(.pane-view > *, .trace-panel)").first()).toBeAttached();
  await expect(
    page.locator(".stack progress, .pane [aria-busy=true], .sheet-body:empty:visible"),
  ).toHaveCount(0);
  await holdStill(page);
  const isWide = page.viewportSize()?.width !== PROJECTORS[0].width;
  for (const size of isWide ? PROJECTORS.toReversed() : PROJECTORS) {
    await page.setViewportSize(size);
    // Pictures follow a resize a frame later.
    await page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
    const check = expect.configure({ soft: true, timeout: 5000 });
    await check
      .poll(() => page.evaluate(findMisfits, LONG_LISTS), `${scene}, at ${size.width} px`)
      .toEqual([]);
  }
}
