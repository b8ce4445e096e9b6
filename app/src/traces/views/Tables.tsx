// The busiest processes, threads, mappings, pages and lines of the selection. A row narrows it.
import type { Exploration, Row, Sharing, Table } from "../../engine/generated";
import { focusKey, refocus, useExplorer } from "../../state/explorer";
import { nodeColour } from "../../theme/palette";
import { count, percent, quantity, UNKNOWN } from "../../ui/format";
import { Segmented } from "../../ui/Segmented";
import { Panel } from "../Panel";
import { counted } from "./useTraffic";

const TABLES: { id: Table; label: string }[] = [
  { id: "processes", label: "Processes" },
  { id: "threads", label: "Threads" },
  { id: "mappings", label: "Mappings" },
  { id: "pages", label: "Hot pages" },
  { id: "lines", label: "Contended lines" },
];

const SHARING: Record<Sharing, string> = {
  seen_once: "seen once",
  private: "private",
  read_shared: "read-shared",
  write_shared: "write-shared",
  shared: "shared",
  contended: "contended",
};

/** A share is left out where it is nearly all. */
const mostly = (text: string, pct: number) => (pct >= 99.5 ? text : `${text} ${percent(pct)}`);

function Entry({ row, views }: { row: Row; views: Exploration }) {
  const { name, detail, part, share_pct, remote_pct, latency_ns, sharing, home } = row;
  const node = views.traffic.machine.nodes.findIndex(({ id }) => id === home?.[0]);
  // A process lets go of another's thread.
  const choose = () => refocus(part.pid === undefined ? part : { tid: undefined, ...part });
  return (
    <tr>
      <th scope="row" className="name">
        <button type="button" className="clipped" title={`${name} · ${detail}`} onClick={choose}>
          {name} <span className="muted">{detail}</span>
        </button>
      </th>
      <td className="portion" style={{ backgroundSize: `${share_pct ?? 0}% 70%` }}>
        {percent(share_pct)}
      </td>
      <td>{percent(remote_pct)}</td>
      <td>{quantity(latency_ns, "ns")}</td>
      <td className="left">
        {home && <span className="swatch dot" style={{ background: nodeColour(node) }} />}
        {home ? mostly(`node ${home[0]}${home[1] >= 99.5 ? "" : ","}`, home[1]) : UNKNOWN}
      </td>
      <td className="left">{sharing ? mostly(SHARING[sharing[0]], sharing[1]) : UNKNOWN}</td>
    </tr>
  );
}

export function Tables({ views }: { views: Exploration }) {
  const table = useExplorer((explorer) => explorer.table);
  const { rows, count: all } = views[table];
  const head = (
    <Segmented
      label="Table"
      options={TABLES}
      value={table}
      onChange={(next) => useExplorer.setState({ table: next })}
    />
  );
  const { basis } = views.traffic.result;
  return (
    <Panel title="Who and what" area="tables" head={head} basis={basis === "unknown" ? "measured" : basis}>
      {rows.length === 0 ? (
        <p className="empty">
          {table === "lines"
            ? "No line of the hot pages shows contention."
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
                <th>{counted(views.traffic)}</th>
                <th>Remote</th>
                <th>Latency</th>
                <th className="left">Served by</th>
                <th className="left">Sharing</th>
              </tr>
            </thead>
            <tbody>
              {rows.map((row) => (
                <Entry key={`${row.name} ${focusKey({ part: row.part })}`} row={row} views={views} />
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Panel>
  );
}
