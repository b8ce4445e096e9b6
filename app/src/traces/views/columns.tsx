// The columns of the explorer's tables.
import type { ReactNode } from "react";
import type { CodeRow, Exploration, Frame, ObjectRow, Row, Sharing } from "../../engine/generated";
import { nodeColour } from "../../theme/palette";
import type { DataColumn } from "../../ui/DataTable";
import { known, percent, plural, quantity, UNKNOWN } from "../../ui/format";
import { placeOf } from "../place";

export type AnyRow = Row | CodeRow | ObjectRow;

interface Column extends Omit<DataColumn<AnyRow>, "cell"> {
  /** Null if it is unknown. */
  cell: (row: AnyRow, views: Exploration) => ReactNode;
}

const SHARING: Record<Sharing, string> = {
  seen_once: "sampled once",
  private: "private",
  read_shared: "read-shared",
  write_shared: "write-shared",
  shared: "shared",
  contended: "contended",
};

/** A share is left out where it is nearly all. */
const mostly = (text: string, pct: number) => (pct >= 99.5 ? text : `${text} ${percent(pct)}`);

const threadsAt = (threads: number | null, frame: Frame | null) =>
  threads === null ? null : (
    <>
      {plural(threads, "thread")}{" "}
      <span className="second-line clipped" title={frame?.function ?? undefined}>
        {placeOf(frame)}
      </span>
    </>
  );

function servedBy({ home }: Row, { traffic }: Exploration) {
  if (!home) return null;
  const [id, pct] = home;
  const colour = nodeColour(traffic.machine.nodes.findIndex((node) => node.id === id));
  return (
    <>
      <span className="swatch dot" style={{ background: colour }} />
      {mostly(`node ${id}${pct >= 99.5 ? "" : ","}`, pct)}
    </>
  );
}

const COLUMNS: Column[] = [
  {
    head: "First touched by",
    meaning:
      "The threads and the line that used these pages first. By default, Linux puts a page on the node of that thread.",
    className: "left",
    cell: (row) => ("object" in row ? threadsAt(row.first_touch_threads, row.first_touch) : null),
  },
  {
    head: "Used by",
    meaning: "The threads that use this data later, and the line that uses it most.",
    className: "left",
    cell: (row) => ("object" in row ? threadsAt(row.threads, row.used_at) : null),
  },
  {
    head: "Remote",
    meaning: "The share of the row’s accesses that another node served.",
    cell: ({ remote_pct }) => (known(remote_pct) ? percent(remote_pct) : null),
  },
  {
    head: "Latency",
    meaning: "The mean time that the row’s sampled accesses took.",
    cell: ({ latency_ns }) => (known(latency_ns) ? quantity(latency_ns, "ns") : null),
  },
  {
    head: "Served by",
    meaning: "The node whose memory served most of the row’s accesses, and its share of them.",
    className: "left",
    cell: servedBy,
  },
  {
    head: "Sharing",
    meaning:
      "How threads use most of the row’s pages. Private: one thread. Read-shared: several threads only read. Write-shared: several use them, and some write. Contended: often served by another node’s cache.",
    className: "left",
    // An object's row has no room for it, and names its users instead.
    cell: (row) => ("object" in row || !row.sharing ? null : mostly(SHARING[row.sharing[0]], row.sharing[1])),
  },
];

/** A column that is unknown in every row would only take room. */
export const columnsFor = (rows: AnyRow[], views: Exploration) =>
  COLUMNS.filter(({ cell }) => rows.some((row) => cell(row, views) !== null)).map((column) => ({
    ...column,
    cell: (row: AnyRow) => column.cell(row, views) ?? UNKNOWN,
  }));
