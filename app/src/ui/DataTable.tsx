// A table whose first column names its rows.

import type { ComponentProps, ReactNode } from "react";
import { Term } from "./Term";

export interface DataColumn<Row> {
  /** An empty corner has none. */
  head?: ReactNode;
  /** Explains the head. */
  meaning?: string;
  /** Of the head and the cells. */
  className?: string;
  cell: (row: Row, at: number) => ReactNode;
  /** What else a cell's element needs. */
  attributes?: (row: Row, at: number) => ComponentProps<"td">;
}

interface Props<Row> extends ComponentProps<"table"> {
  rows: readonly Row[];
  /** Those that are false are left out. */
  columns: (DataColumn<Row> | false)[];
  caption?: string;
  /** For rows that change places. */
  keyOf?: (row: Row) => string | number | null;
  rowAttributes?: (row: Row) => ComponentProps<"tr"> & { [data: `data-${string}`]: unknown };
}

export function DataTable<Row>({ rows, columns, caption, keyOf, rowAttributes, ...table }: Props<Row>) {
  const shown = [...columns.filter((column) => column !== false).entries()];
  return (
    <table {...table}>
      {caption && <caption>{caption}</caption>}
      <thead>
        <tr>
          {shown.map(([place, { head, meaning, className }]) =>
            head === undefined ? (
              <td key={place} />
            ) : (
              <th key={place} scope="col" className={className}>
                <Term meaning={meaning}>{head}</Term>
              </th>
            ),
          )}
        </tr>
      </thead>
      <tbody>
        {[...rows.entries()].map(([at, row]) => (
          <tr key={keyOf?.(row) ?? at} {...rowAttributes?.(row)}>
            {shown.map(([place, { className, cell, attributes }]) => {
              const own = { className, ...attributes?.(row, at), children: cell(row, at) };
              return place === 0 ? <th key={place} scope="row" {...own} /> : <td key={place} {...own} />;
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
