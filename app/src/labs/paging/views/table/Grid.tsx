// The cells of the reference table, sized to the pane.
import { max, sum } from "d3";
import { useEffect, useRef } from "react";
import type { TableColumn } from "../../../../engine/generated";
import { clock } from "../../../../state/clock";
import { clamp } from "../../../../ui/canvas";
import { plural } from "../../../../ui/format";
import { roving } from "../../../../ui/roving";
import { rem, type Size } from "../../../../ui/useSize";
import { shortName } from "../pages";
import { framesOf, hasWrites, MOST_LETTERS, rowsOf } from "./rows";

const SMALLEST_FONT = 11.5;
/** These are in em. */
const DIGIT = 0.66;
const NAME_WIDTH = 8;

/** One variant's rows. */
export interface Section {
  id: number;
  label: string;
  columns: TableColumn[];
  /** How many columns are filled in. */
  shown: number;
}

interface Props {
  /** The head shows its references, and leads to its times. */
  own: Section;
  /** Several stand one beneath the other, each beside its name. */
  sections: Section[];
  /** Of any pane, so that all tables have cells of one size. */
  mostFrames: number;
  size: Size;
}

/** The width of the narrowest column that holds any of its pages, in em. */
export function narrowestOf(columns: TableColumn[]): number {
  const letters = Math.min(MOST_LETTERS, max(columns, ({ page }) => page.name.length) ?? 1);
  return DIGIT * (letters + Number(hasWrites(columns))) + 0.45;
}

function measure({ own: { columns }, sections, mostFrames, size }: Props) {
  const isShared = sections.length > 1;
  const brief = size.width < 400;
  const spareLines = isShared ? 0.3 * sections.length : mostFrames - framesOf(columns);
  const lines = 1 + spareLines + sum(sections, (each) => rowsOf(each.columns, isShared).length);
  const nameWidth = isShared ? NAME_WIDTH / (brief ? 1.6 : 1) : 0;
  const [head, narrowest] = [nameWidth + (brief ? 2.8 : 6.2), narrowestOf(columns)];
  const font = clamp(
    Math.min(size.width / (head + columns.length * narrowest * 1.4), size.height / lines / 1.45),
    SMALLEST_FONT,
    26,
  );
  const pitch = clamp((size.width / font - head - 0.1) / columns.length, narrowest, narrowest + 2.2);
  const scrollbar = pitch === narrowest ? 12 : 2;
  const height = `${clamp((size.height - scrollbar) / font / lines, 1.2, 2.4)}em`;
  return { isShared, brief, nameWidth, head, font, pitch, height };
}

export function Grid(props: Props) {
  const { own, sections, size } = props;
  const { isShared, brief, nameWidth, head, font, pitch, height } = measure(props);
  // Neighbouring totals would read as one number, so then only the latest is written.
  const digits = String(own.columns.filter(({ fault }) => fault).length).length;
  const hasRoomForTotals = pitch >= DIGIT * digits + 0.3;

  const current = useRef<HTMLTableCellElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the current column moves with these
  useEffect(() => {
    const [cell, box] = [current.current, current.current?.closest(".sheet-scroll")];
    if (!cell || !box) return;
    // The next references stay in sight, and a column that can be seen does not move from under the pointer.
    const least = cell.offsetLeft + 3 * cell.offsetWidth - box.clientWidth;
    box.scrollLeft = clamp(box.scrollLeft, least, cell.offsetLeft - head * font * size.zoom);
  }, [own.shown, size]);

  const labelStyle = { left: rem(nameWidth * font) };
  return (
    <table
      className="references"
      aria-label="Reference string"
      style={{ fontSize: rem(font), width: `${head + pitch * own.columns.length}em` }}
    >
      <thead data-roving>
        <tr style={{ height }}>
          {isShared && <td className="whose" style={{ width: rem(nameWidth * font) }} />}
          <th className="row-label" style={{ ...labelStyle, width: rem((head - nameWidth) * font) }}>
            Page
          </th>
          {[...own.columns.entries()].map(([place, { page, write, time_s }]) => {
            const now = place === own.shown - 1;
            return (
              <th key={place} ref={now ? current : undefined} className={now ? "current" : undefined}>
                <button
                  {...roving(place === Math.max(0, own.shown - 1))}
                  aria-label={`Reference ${place + 1}: ${page.name}${write ? "w, a write" : ""}`}
                  aria-current={now && "step"}
                  onClick={() => clock.visit(time_s)}
                >
                  {shortName(page.name, MOST_LETTERS)}
                  {write && <small>w</small>}
                </button>
              </th>
            );
          })}
        </tr>
      </thead>
      {sections.map(({ id, label, columns, shown }) => (
        <tbody key={id}>
          {rowsOf(columns, isShared).map((row, index, rows) => (
            <tr key={row.label} className={row.kind} style={{ height }}>
              {isShared && index === 0 && (
                <th className="whose" scope="rowgroup" rowSpan={rows.length}>
                  {label} <Totals columns={columns.slice(0, shown)} writes={hasWrites(columns)} />
                </th>
              )}
              <th className="row-label" scope="row" aria-label={row.label} style={labelStyle}>
                {brief ? row.brief : row.label}
              </th>
              {[...columns.entries()].map(([place, column]) => {
                const now = place === shown - 1;
                const isWritten = row.kind === "total" && !hasRoomForTotals ? now : place < shown;
                return (
                  // biome-ignore lint/a11y/useKeyWithClickEvents: the column's head is its button
                  <td
                    key={place}
                    className={now ? "current" : undefined}
                    onClick={() => clock.visit(column.time_s)}
                  >
                    {isWritten && row.cell(column, place)}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      ))}
    </table>
  );
}

function Totals({ columns, writes }: { columns: TableColumn[]; writes: boolean }) {
  return (
    <>
      <strong>{plural(columns.filter(({ fault }) => fault).length, "fault")}</strong>{" "}
      {writes && <span>{plural(columns.filter(({ victim }) => victim?.dirty).length, "write-back")}</span>}
    </>
  );
}
