/** The mean width of a letter in a chart's labels. */
export const LETTER_WIDTH = 6.9;

export const shortened = (label: string, letters: number) =>
  label.length > letters ? `${label.slice(0, letters - 1)}…` : label;

/** The first wording that fits in a width given in em. */
export const fitting = (wordings: string[], room: number) =>
  wordings.find(({ length }) => length * 0.55 + 0.4 <= room);

/** Moves labels apart until they are `gap` from each other, keeping their order and staying within bounds. */
export function spreadOut(wanted: number[], gap: number, low: number, high: number): number[] {
  const order = wanted.map((at, index) => ({ at, index })).sort((a, b) => a.at - b.at);
  let floor = low;
  for (const label of order) {
    label.at = Math.max(label.at, floor);
    floor = label.at + gap;
  }
  let ceiling = high;
  for (const label of order.toReversed()) {
    label.at = Math.min(label.at, ceiling);
    ceiling = label.at - gap;
  }
  return order.sort((a, b) => a.index - b.index).map(({ at }) => at);
}
