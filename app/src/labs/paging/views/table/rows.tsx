// The rows of the reference table, and what each shows in a column.
import { max, range } from "d3";
import type { ReactNode } from "react";
import type { HeldPage, TableColumn } from "../../../../engine/generated";
import { shortName } from "../pages";

export const MOST_LETTERS = 7;

export interface Row {
  label: string;
  brief: string;
  kind?: "frame" | "total";
  cell: (column: TableColumn, place: number) => ReactNode;
}

function Held({ page, kind = "", dirty }: { page?: HeldPage | null; kind?: string; dirty: string }) {
  return (
    page && (
      <span className={`held ${kind}${page.dirty ? " dirty-page" : ""}`} title={page.name}>
        {shortName(page.name, MOST_LETTERS)}
        {page.dirty && <span className="visually-hidden">, {dirty}</span>}
      </span>
    )
  );
}

export const framesOf = (columns: TableColumn[]) => max(columns, ({ frames }) => frames.length) ?? 0;

export const hasWrites = (columns: TableColumn[]) => columns.some(({ write }) => write);

/** A `short` table has the frames and the faults, and no victims or running totals. */
export function rowsOf(columns: TableColumn[], short: boolean): Row[] {
  const frame = (slot: number): Row => ({
    label: `Frame ${slot}`,
    brief: `${slot}`,
    kind: "frame",
    cell: (column) => (
      <Held
        page={column.frames[slot]}
        kind={slot !== column.slot ? "" : column.fault ? "loaded" : "hit"}
        dirty="dirty"
      />
    ),
  });
  const total = (label: string, brief: string, counts: (column: TableColumn) => unknown): Row => ({
    label,
    brief,
    kind: "total",
    cell: (_, place) => columns.slice(0, place + 1).filter(counts).length,
  });
  const outcome = ({ fault }: TableColumn) => (
    <span role="img" aria-label={fault ? "fault" : "hit"} className={fault ? "faulted" : "muted"}>
      {fault ? "F" : "·"}
    </span>
  );
  const always = [
    ...range(framesOf(columns)).map(frame),
    { label: "Fault or hit", brief: "Fault", cell: outcome },
  ];
  if (short) return always;
  return [
    ...always,
    { label: "Victim", brief: "Out", cell: ({ victim }) => <Held page={victim} dirty="written back" /> },
    total("Faults", "Total", ({ fault }) => fault),
    ...(hasWrites(columns) ? [total("Write-backs", "Back", ({ victim }) => victim?.dirty)] : []),
  ];
}
