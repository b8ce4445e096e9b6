// A chart's lines as a table, for screen readers.
import { sort, union } from "d3";
import type { Dimension, Line } from "./lineLayout";

export const valueAt = ({ points }: Line, x: number) => points.find(([at]) => at === x)?.[1];

/** Each x at which some line has a point. */
export const stopsOf = (lines: Line[]) =>
  sort(union(lines.flatMap(({ points }) => points.map(([at]) => at))));

export function Values({ lines, x, y }: { lines: Line[]; x: Dimension; y: Dimension }) {
  return (
    <div className="visually-hidden">
      <table aria-label={y.name}>
        <thead>
          <tr>
            <th>{x.name}</th>
            {lines.map((each) => (
              <th key={each.id}>{each.label}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {stopsOf(lines).map((at) => (
            <tr key={at}>
              <th scope="row">{at}</th>
              {lines.map((each) => (
                <td key={each.id}>{y.value(valueAt(each, at) ?? Number.NaN)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
