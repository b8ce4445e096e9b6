import { csvFormatRows } from "d3";
import type { Cell, Table } from "../charts/TableBehind";

/** An unknown is empty. Text that a spreadsheet would run as a formula gets an apostrophe. */
function written(cell: Cell): string {
  if (typeof cell === "string") return /^\s*[=+\-@]/.test(cell) ? `'${cell}` : cell;
  return typeof cell === "number" && Number.isFinite(cell) ? String(Number(cell.toPrecision(10))) : "";
}

export const csvOf = ({ head, rows }: Pick<Table, "head" | "rows">) =>
  `${csvFormatRows((head.length > 0 ? [head, ...rows] : rows).map((row) => row.map(written)))}\n`;
