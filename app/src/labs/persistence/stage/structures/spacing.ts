// The sizes of the picture's cells, and how things share a row. In design pixels.
import { sum } from "d3";

export const CELL_HEIGHT = 21;
const PADDING = 9;
const NARROWEST = 22;

function letterWidth(letter: string): number {
  if (/[ .,:;()iljtfrI]/.test(letter)) return 3.9;
  if (/[mwMW…]/.test(letter)) return 11;
  return /[A-Z\d≥]/.test(letter) ? 7.9 : 7;
}

/** An estimate for Inter at 12 px. It needs no loaded font, so a layout is the same wherever it is made. */
export const textWidth = (text: string) => sum([...text], letterWidth);

export const cellWidth = (text: string) => Math.max(NARROWEST, Math.ceil(textWidth(text)) + PADDING);

export interface Wish {
  width: number;
  /** Where its middle would best be. Without one, it follows the item before. */
  middle?: number;
  /** To the item before. */
  gap: number;
}

export const packedWidth = (wishes: Wish[]) => sum(wishes, ({ width, gap }, i) => width + (i > 0 ? gap : 0));

/** Left edges that keep the order and the gaps, as near to the wishes as the room allows. */
export function spread(wishes: Wish[], left: number, right: number): number[] {
  let end = left;
  return wishes.map(({ width, middle, gap }, i) => {
    const earliest = i > 0 ? end + gap : left;
    const latest = right - packedWidth(wishes.slice(i));
    const x = Math.max(earliest, Math.min(latest, (middle ?? -Infinity) - width / 2));
    end = x + width;
    return x;
  });
}
