// A chart's lines as a table, for screen readers.
import { sort, union } from "d3";
import { DataTable } from "../ui/DataTable";
import type { Dimension, Line } from "./lineLayout";

export const valueAt = ({ points }: Line, x: number) => points.find(([at]) => at === x)?.[1];

/** Each x at which some line has a point. */
export const stopsOf = (lines: Line[]) =>
  sort(union(lines.flatMap(({ points }) => points.map(([at]) => at))));

export function Values({ lines, x, y }: { lines: Line[]; x: Dimension; y: Dimension }) {
  return (
    <div className="visually-hidden">
      <DataTable
        aria-label={y.name}
        rows={stopsOf(lines)}
        columns={[
          { head: x.name, cell: (at) => at },
          ...lines.map((each) => ({
            head: each.label,
            cell: (at: number) => y.value(valueAt(each, at) ?? Number.NaN),
          })),
        ]}
      />
    </div>
  );
}
