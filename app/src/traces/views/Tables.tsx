// The busiest objects, code, processes, threads, mappings, pages and lines of the selection. A row narrows it.
import type { Exploration, Focus, Overview, Table } from "../../engine/generated";
import { focusKey, refocus, useExplorer } from "../../state/explorer";
import { Prose } from "../../ui/Command";
import { bytes, count, known, percent, UNKNOWN } from "../../ui/format";
import { Segmented } from "../../ui/Segmented";
import { Term } from "../../ui/Term";
import { Panel } from "../Panel";
import { type AnyRow, type Column, columnsFor } from "./columns";
import { counted } from "./useTraffic";

const TABLES: { id: Table; label: string; needsCode?: boolean }[] = [
  { id: "objects", label: "Objects", needsCode: true },
  { id: "code", label: "Code", needsCode: true },
  { id: "processes", label: "Processes" },
  { id: "threads", label: "Threads" },
  { id: "mappings", label: "Mappings" },
  { id: "pages", label: "Pages" },
  { id: "lines", label: "Contention" },
];

const TIMER_NOTE = "The samples measure CPU time, not cache misses. Traffic is inferred from them.";

function focusOf(row: AnyRow): Focus {
  if ("object" in row) return { part: {}, object: row.object };
  if ("site" in row) return { part: {}, site: row.site };
  // A process lets go of another's thread.
  return { part: row.part.pid === undefined ? row.part : { tid: undefined, ...row.part } };
}

/** Rows with less of the traffic step back, so that the eye finds those that matter. */
const SLIGHT_PCT = 1;

function Entry({ row, columns, views }: { row: AnyRow; columns: Column[]; views: Exploration }) {
  const { name, detail, share_pct } = row;
  const { part, ...ends } = focusOf(row);
  return (
    <tr className={(share_pct ?? 100) < SLIGHT_PCT ? "slight" : undefined}>
      <th scope="row" className="name">
        <button
          type="button"
          className="clipped"
          title={`${name} · ${detail}`}
          onClick={() => refocus(part, ends)}
        >
          {name}{" "}
          {"object" in row ? (
            <span className="second-line">{known(row.bytes) && bytes(row.bytes)}</span>
          ) : (
            <span className="muted">{detail}</span>
          )}
        </button>
      </th>
      <td className="portion underlined" style={{ backgroundSize: `${share_pct ?? 0}% 0.22rem` }}>
        {percent(share_pct)}
      </td>
      {columns.map(({ title, hasWords, cell }) => (
        <td key={title} className={hasWords ? "left" : undefined}>
          {cell(row, views) ?? UNKNOWN}
        </td>
      ))}
    </tr>
  );
}

export function Tables({ views, overview }: { views: Exploration; overview: Overview }) {
  const { has_code, addressed_pct, unnamed_code } = overview;
  const table = useExplorer((explorer) => explorer.table) ?? (has_code ? "objects" : "mappings");
  const { rows, count: all } = views[table];
  const columns = columnsFor(rows, views);
  const head = (
    <Segmented
      label="Table"
      options={TABLES.filter(({ needsCode }) => has_code || !needsCode)}
      value={table}
      onChange={(next) => useExplorer.setState({ table: next })}
    />
  );
  const { basis } = views.traffic.result;
  const isTimer = known(addressed_pct);
  const note = (table === "code" && unnamed_code) || (isTimer && TIMER_NOTE);
  return (
    <Panel
      title="Busiest data and code"
      area="tables"
      head={head}
      basis={basis !== "unknown" ? basis : isTimer ? "inferred" : "measured"}
      foot={
        note && (
          <span>
            <Prose text={note} />
          </span>
        )
      }
    >
      {rows.length === 0 ? (
        <p className="empty">
          {table === "lines"
            ? "Threads do not contend for any cache line of the busiest pages."
            : "The selection holds no samples that reached memory."}
        </p>
      ) : (
        <div className="scrolled">
          <table className="numbers">
            <thead>
              <tr>
                <th className="left">
                  {all > rows.length ? `Busiest ${rows.length} of ${count(all)}` : "Name"}
                </th>
                <th>
                  <Term meaning="The row’s share of all the samples in the selection.">
                    {counted(views.traffic)}
                  </Term>
                </th>
                {columns.map(({ title, meaning, hasWords }) => (
                  <th key={title} className={hasWords ? "left" : undefined}>
                    <Term meaning={meaning}>{title}</Term>
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map((row) => (
                <Entry
                  key={`${row.name} ${focusKey(focusOf(row))}`}
                  row={row}
                  columns={columns}
                  views={views}
                />
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Panel>
  );
}
