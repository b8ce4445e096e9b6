// What is exported is what the screen shows: the same shapes, all the words, and tables in full.
import { writeFileSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";
import { csvParseRows } from "d3";
import { saved } from "./classroom";
import { expect, test } from "./fixtures";
import { differingPixels } from "./pictures";
import { button, openPaused, settled, table } from "./workbench";

test.use({ reducedMotion: "reduce" });

async function exported(page: Page, part: Locator, format: string): Promise<Buffer> {
  const name = await part.getAttribute("aria-label");
  await button(page, "Tables and export").click();
  const file = await saved(page, () => button(page, `${name}, as ${format}`).click());
  await page.keyboard.press("Escape");
  return file;
}

const wordsIn = (text: string) => text.match(/[\p{L}\d.,]+/gu) ?? [];

/** Letters are placed and smoothed otherwise in a drawing. So shapes are compared as pixels, and words as text. */
const NO_LETTERS = `
  * { -webkit-text-fill-color: transparent; text-decoration: none !important }
  text, .transport, .dock-head .tools, .button.icon, [type=checkbox] { opacity: 0 !important }`;
/** Of a picture at twice its size. The dashes of a border begin at other places, and take most of this. */
const MOST_DIFFERING_PIXELS = 200;

async function expectSameAsScreen(
  page: Page,
  viewer: Page,
  part: Locator,
  inner: string,
  most = MOST_DIFFERING_PIXELS,
) {
  const picture = part.locator(inner);
  const clip = (await picture.boundingBox()) ?? undefined;
  const screen = await page.screenshot({ clip, style: NO_LETTERS });
  const shownWords = await picture.evaluate((element) =>
    [...element.querySelectorAll("*")]
      .filter(
        (each) => each.checkVisibility({ visibilityProperty: true }) && !each.closest(".visually-hidden"),
      )
      .filter(
        (each) => !each.closest(".listing li:not([aria-current=step]), .clipped, .gesture, .node-button"),
      )
      .flatMap((each) => [...each.childNodes].map((node) => (node instanceof Text ? node.data : "")))
      .join(" "),
  );
  const svg = String(await exported(page, part, "SVG"));
  expect(svg).not.toMatch(/foreignObject|<image/);
  await viewer.setContent(`<body style="margin: 0">${svg}`);
  const written = (await viewer.locator("text").allTextContents()).join("");
  expect.soft(wordsIn(shownWords).filter((word) => !written.includes(word))).toEqual([]);

  const frame = await viewer.locator("body > svg").evaluate(({ viewBox, style }: SVGSVGElement) => {
    const { x, y, width, height } = viewBox.baseVal;
    style.translate = `${x}px ${y}px`;
    return { width, height };
  });
  const own = await part.boundingBox();
  // A table that scrolls on screen is drawn whole, and so larger.
  if (!own || frame.width > own.width + 4 || frame.height > own.height + 4) return;
  const drawn = await viewer.screenshot({ clip, style: NO_LETTERS });
  const differing = differingPixels(screen, drawn);
  if (differing >= most) {
    writeFileSync(test.info().outputPath(`${differing}-screen.png`), screen);
    writeFileSync(test.info().outputPath(`${differing}-export.png`), drawn);
  }
  expect.soft(differing, "pixels that differ; both pictures are in test-results").toBeLessThan(most);
}

/** These take long to work out. They are line charts and tables, as other views are. */
const STUDIES = /Period|Sockets|Working set|Threads|Trade-off|curves|Repeat runs|Studies/i;

test.describe("at twice the size", () => {
  test.use({ deviceScaleFactor: 2 });

  for (const scene of [
    "streamcluster&t=10",
    "list&t=0.00034",
    "belady&t=0.003",
    "crash&t=11",
    "cloud&t=20",
  ]) {
    test(`each view of ${scene} is exported as it is shown, and has a table`, async ({ page, context }) => {
      await page.addInitScript("CanvasRenderingContext2D.prototype.fillText = () => {}");
      await page.goto(`./#v=1&s=${scene}`);
      await settled(page);
      const [viewer, last] = [await context.newPage(), page.locator(".pane").last()];
      for (const view of await page.locator(".headline .segmented button").all()) {
        const name = await view.innerText();
        if (STUDIES.test(name)) continue;
        await test.step(name, async () => {
          await view.click();
          // The search lists its steps as text.
          if (!/bug/.test(name))
            await expect(last.locator("[data-table], table, .unavailable")).not.toHaveCount(0);
          // A body is empty until it has been measured.
          await expect(last.locator("progress, [aria-busy=true], .sheet-body:empty:visible")).toHaveCount(0);
          await expectSameAsScreen(page, viewer, last, ".pane-view");
        });
      }
    });
  }

  test("an event's diamond stays a diamond", async ({ page, context }) => {
    await page.goto("./#v=1&s=rebuild&t=0.001");
    await settled(page);
    await expect(page.locator(".chart .mark.scenario").first()).toBeVisible();
    await expectSameAsScreen(page, await context.newPage(), page.locator(".dock"), ".chart", 8);
  });
});

test("a table that scrolls is exported whole, and its CSV keeps words apart", async ({ page }) => {
  await page.goto("./#v=1&lesson=reading-a-trace&step=6");
  await settled(page);
  await page.setViewportSize({ width: 1100, height: 600 });
  const [variants, dock] = [await table(page), page.locator(".dock")];
  const { hidden, width } = await variants.evaluate(({ scrollWidth, clientWidth }) => ({
    hidden: scrollWidth - clientWidth,
    width: scrollWidth,
  }));
  const heads = (await variants.locator("thead th:visible").allInnerTexts()).map((head) =>
    head.replace(/\s+/g, " "),
  );
  const last = (await variants.locator("tbody td:last-child").allInnerTexts()).map(
    (cell) => cell.split(" ")[0],
  );
  expect(hidden, "the table scrolls").toBeGreaterThan(0);
  await expect(variants.locator("thead small").first(), "a head has two lines").toBeVisible();
  expect((await exported(page, dock, "PNG")).readUInt32BE(16) / 2).toBeGreaterThan(width);
  const svg = String(await exported(page, dock, "SVG"));
  for (const figure of last) expect(svg).toContain(`>${figure}`);

  await page.keyboard.press("e");
  await button(page, "Timeline, as Table").click();
  const [head, ...rows] = csvParseRows(
    String(await saved(page, () => button(page, "All variants, as CSV").click())),
  );
  expect(head).toEqual(heads);
  expect(rows.map((row) => row.at(-1)?.split(" ")[0])).toEqual(last);
  expect(rows.map(([name]) => name).join()).not.toContain("modelled");
});

test("a key pressed as the dialog closes opens it again", async ({ page }) => {
  await openPaused(page, 10);
  await page.keyboard.press("e");
  const dialog = page.getByRole("dialog", { name: "Tables and export" });
  await dialog.getByRole("button", { name: "Close" }).evaluate(async (close: HTMLElement) => {
    close.click();
    await Promise.resolve();
    dispatchEvent(new KeyboardEvent("keydown", { key: "e" }));
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  });
  await expect(dialog).toBeVisible();
});

test("all panes leave as one PNG, and the figures behind them as tables", async ({ page }) => {
  await openPaused(page, 10);
  await page.keyboard.press("e");
  const take = (name: string) => saved(page, () => button(page, name).click());
  expect(String(await take("Pane 1: First-touch, as SVG"))).toContain(">Node 3<");
  const [png, box] = [await take("All panes, as PNG"), await page.locator(".panes").boundingBox()];
  expect(Math.abs(png.readUInt32BE(16) / 2 - (box?.width ?? 0))).toBeLessThan(4);
  expect(png.length).toBeGreaterThan(50_000);

  await button(page, "Pane 1: First-touch, as Table").click();
  await expect(
    page.getByRole("table", { name: "Nodes at the playhead" }).getByRole("row").nth(1),
  ).toContainText(/Node 0\s*9\d/);
  const rows = csvParseRows(String(await take("Results of all variants, as CSV")));
  expect(rows.map((row) => row.slice(0, 3).join(" ")).slice(0, 2)).toEqual([
    "name label basis",
    "first-touch First-touch modelled",
  ]);
  expect(rows).toHaveLength(5);
});
