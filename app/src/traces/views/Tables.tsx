// The busiest objects, code, processes, threads, mappings, pages and lines of the selection. A row narrows it.
import type { Exploration, Focus, Overview, Table } from "../../engine/generated";
import { focusKey, refocus, useExplorer } from "../../state/explorer";
import { Prose } from "../../ui/Command";
import { DataTable } from "../../ui/DataTable";
import { bytes, count, known, percent } from "../../ui/format";
import { Segmented } from "../../ui/Segmented";
import { Panel } from "../Panel";
import { type AnyRow, columnsFor } from "./columns";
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

function Name({ row }: { row: AnyRow }) {
  const { name, detail } = row;
  const { part, ...ends } = focusOf(row);
  return (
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
  );
}

export function Tables({ views, overview }: { views: Exploration; overview: Overview }) {
  const { has_code, addressed_pct, unnamed_code } = overview;
  const table = useExplorer((explorer) => explorer.table) ?? (has_code ? "objects" : "mappings");
  const { rows, count: all } = views[table];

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
          <DataTable<AnyRow>
            className="numbers"
            rows={rows}
            keyOf={(row) => `${row.name} ${focusKey(focusOf(row))}`}
            rowAttributes={({ share_pct }) => ({
              className: (share_pct ?? 100) < SLIGHT_PCT ? "slight" : undefined,
            })}
            columns={[
              {
                head: all > rows.length ? `Busiest ${rows.length} of ${count(all)}` : "Name",
                className: "left",
                cell: (row) => <Name row={row} />,
                attributes: () => ({ className: "name" }),
              },
              {
                head: counted(views.traffic),
                meaning: "The row’s share of all the samples in the selection.",
                cell: ({ share_pct }) => percent(share_pct),
                attributes: ({ share_pct }) => ({
                  className: "portion underlined",
                  style: { backgroundSize: `${share_pct ?? 0}% 0.22rem` },
                }),
              },
              ...columnsFor(rows, views),
            ]}
          />
        </div>
      )}
    </Panel>
  );
}
