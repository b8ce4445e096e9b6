import type { CounterTable } from "../engine/generated";
import { count, quantity } from "../ui/format";
import { Panel } from "./Panel";

export function Figures({ table: { title, columns, rows } }: { table: CounterTable }) {
  const most = Math.max(...rows.flatMap(({ values, unit }) => (unit === "bytes" ? values.map(Number) : [])));
  return (
    <Panel title={title} area="counts" basis="measured">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it. */}
      <div className="scrolled" tabIndex={0}>
        <table className="numbers">
          <thead>
            <tr>
              <th className="left">Name</th>
              {[...columns.entries()].map(([at, name]) => (
                <th key={at}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...rows.entries()].map(([row, { label, unit, values }]) => (
              <tr key={row}>
                <th scope="row">{label}</th>
                {[...values.entries()].map(([at, value]) => (
                  <td
                    key={at}
                    className="portion"
                    style={{
                      backgroundSize: `${unit === "bytes" ? (100 * Number(value)) / most || 0 : 0}% 70%`,
                    }}
                  >
                    {unit ? quantity(value, unit) : count(value)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}
