// Checks each difference on screen against the two figures on screen, as a reader would, without the app's code.
import type { Page } from "@playwright/test";

interface Stated {
  where: string;
  figure: string;
  baseline: string;
  difference: string;
}

/** Runs in the page, so that all figures are of one instant. */
function readDifferences(): Stated[] {
  const stated = (where: string, cell: Element, baselineCell: Element | null | undefined): Stated[] => {
    const differenceIn = (holder?: Element | null) => holder?.querySelector(".change")?.textContent ?? "";
    const figureIn = (holder?: Element | null) => {
      const all = holder?.textContent ?? "";
      return all.slice(0, all.length - differenceIn(holder).length).trim();
    };
    const difference = differenceIn(cell);
    return difference
      ? [{ where, figure: figureIn(cell), baseline: figureIn(baselineCell), difference }]
      : [];
  };
  const feet = [...document.querySelectorAll(".pane")].map((pane) => [
    ...pane.querySelectorAll(".figures dd"),
  ]);
  const rows = [...document.querySelectorAll<HTMLTableRowElement>(".dock .numbers tbody tr")];
  const baselineRow = rows.find((row) => /\bbaseline\b/.test(row.cells[1].textContent));
  return [
    ...feet.flatMap((cells, pane) =>
      cells.flatMap((cell, at) => stated(`pane ${pane + 1}`, cell, feet[0][at])),
    ),
    ...rows.flatMap((row) =>
      [...row.cells].flatMap((cell, at) => stated(row.cells[0].textContent, cell, baselineRow?.cells[at])),
    ),
  ];
}

const FACTORS: Record<string, number> = {
  ...{ ns: 1e-9, µs: 1e-6, ms: 1e-3, min: 60, KiB: 1024, MiB: 1024 ** 2, GiB: 1024 ** 3, TiB: 1024 ** 4 },
  ...{ k: 1e3, M: 1e6, G: 1e9, T: 1e12, million: 1e6, billion: 1e9, trillion: 1e12 },
};

/** "1.5k µs" is 0.0015, and "<1%" is 0. */
function amountOf(figure: string): number {
  const [, below, digits = "", rest = ""] = /(<?)([\d,.]+)(.*)/.exec(figure) ?? [];
  const factors = rest.split(/[ /×]/).map((word) => FACTORS[word] ?? 1);
  return below
    ? 0
    : factors.reduce((all, factor) => all * factor, Number.parseFloat(digits.replaceAll(",", "")));
}

function holds({ figure, baseline, difference }: Stated): boolean {
  const [own, base, size] = [amountOf(figure), amountOf(baseline), amountOf(difference)];
  const signed = difference.startsWith("−") ? -size : size;
  if (difference.startsWith("vs ")) return Object.is(size, base) || difference === `vs ${baseline}`;
  // Thousands are given to one digit.
  const slack = size >= 1000 ? size / 2 : difference.includes(".") ? 0.05 : 0.5;
  const isNear = (stated: number, exact: number) => Math.abs(stated - exact) <= slack + 1e-6;
  if (/ (pt|points?)$/.test(difference)) return isNear(signed, own - base);
  if (difference.endsWith("%")) return isNear(signed, 100 * (own / base - 1));
  return isNear(size, difference.endsWith("×") ? own / base : base / own);
}

export async function checkDifferences(page: Page): Promise<{ count: number; wrong: Stated[] }> {
  const all = await page.evaluate(readDifferences);
  return { count: all.length, wrong: all.filter((each) => !holds(each)) };
}
