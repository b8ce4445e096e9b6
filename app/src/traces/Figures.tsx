import type { CounterTable } from "../engine/generated";
import { type DataColumn, DataTable } from "../ui/DataTable";
import { count, quantity } from "../ui/format";
import { Panel, Scrolled } from "./Panel";

export function Figures({ table: { title, columns, rows } }: { table: CounterTable }) {
  const most = Math.max(...rows.flatMap(({ values, unit }) => (unit === "bytes" ? values.map(Number) : [])));
  const figures = columns.map(
    (head, at): DataColumn<(typeof rows)[number]> => ({
      head,
      cell: ({ unit, values }) => (unit ? quantity(values[at], unit) : count(values[at])),
      attributes: ({ unit, values }) => ({
        className: "portion",
        style: { backgroundSize: `${unit === "bytes" ? (100 * Number(values[at])) / most || 0 : 0}% 70%` },
      }),
    }),
  );
  return (
    <Panel title={title} area="counts" basis="measured">
      <Scrolled>
        <DataTable
          className="numbers"
          rows={rows}
          columns={[{ head: "Name", className: "left", cell: ({ label }) => label }, ...figures]}
        />
      </Scrolled>
    </Panel>
  );
}
