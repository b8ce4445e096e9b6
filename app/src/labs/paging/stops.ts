// Where the player stops in a run that goes reference by reference.
import { max, min, transpose } from "d3";

/** From the times of each pane's references. While no pane gets a whole one ahead, a step moves all by one. */
export function stops(panes: number[][]): number[] {
  const columns = transpose(panes).map((times) => ({ first: min(times) ?? 0, last: max(times) ?? 0 }));
  const inStep =
    panes.every(({ length }) => length === columns.length) &&
    columns.every(({ last }, column) => last < (columns[column + 1]?.first ?? Infinity));
  return inStep ? columns.map(({ last }) => last) : panes.flat();
}
