// An engine's structures at one step, with the CPU's cache apart from the device.
import { useEffect, useMemo, useRef, useState } from "react";
import type { PersistenceCloseUp } from "../../../../engine/generated";
import { capitalised, plural } from "../../../../ui/format";
import { rem, type Size } from "../../../../ui/useSize";
import { Cell } from "./Cell";
import type { Copy } from "./cache";
import { type Band, LEFT, layOut, MARGIN, type StackedRow } from "./layout";
import { middleOf } from "./rows";
import { CELL_HEIGHT, textWidth } from "./spacing";
import "./structures.css";

const BANDS = {
  working: ["Working memory", "never flushed, and discarded after a crash"],
  cache: ["CPU cache", "lost in a crash"],
  device: ["Device", "survives a crash"],
} as const;

const KIND_MARKS = { data: "M-4-4h8v8h-8z", log: "M0-5l5 5-5 5-5-5z", index: "M-4.3 0a4.3 4.3 0 1 0 0-.1z" };
const NAME_X = MARGIN + 13;

function BandFrame({ band: { kind, y, height }, width }: { band: Band; width: number }) {
  const [name, fate] = BANDS[kind];
  return (
    <g className="structure-band" data-band={kind}>
      <rect x={0.75} y={y + 0.75} width={width - 1.5} height={height - 1.5} rx={6} />
      <text x={MARGIN} y={y + 11}>
        <tspan>{name}</tspan>
        <tspan {...(kind === "cache" ? { x: MARGIN, dy: 14 } : { dx: 7 })}>{fate}</tspan>
      </text>
    </g>
  );
}

function RowName({ row: { row, y } }: { row: StackedRow }) {
  const name = capitalised(row.name);
  const split = NAME_X + 0.92 * textWidth(name) > LEFT - 3 ? name.search(/[ -]/) + 1 : 0;
  const lines = split > 0 ? [name.slice(0, split), name.slice(split)] : [name];
  return (
    <g className="structure-name" transform={`translate(0,${y + CELL_HEIGHT / 2})`}>
      <path d={KIND_MARKS[row.traffic]} transform={`translate(${MARGIN + 4},0)`} data-kind={row.traffic} />
      {lines.map((line, i) => (
        <text key={line} x={NAME_X} y={11 * (i - (lines.length - 1) / 2)}>
          {line}
        </text>
      ))}
      {row.blocks.length === 0 && (
        <text className="structure-note" x={LEFT + 4}>
          empty
        </text>
      )}
    </g>
  );
}

/** The way from a copy in the cache to its place on the device. */
function Chute({ copy: { cells, homes } }: { copy: Copy }) {
  const [first, last, home] = [cells[0], cells.at(-1), homes[0]];
  const lastHome = homes.findLast(({ y }) => y === home?.y);
  if (!first || !last || !home || !lastHome || !homes.some(({ cell }) => cell.state === "flushing"))
    return null;
  const [top, bottom] = [first.y + first.h, home.y];
  const d = `M${first.x},${top}H${last.x + last.w}L${lastHome.x + lastHome.w},${bottom}H${home.x}Z`;
  return <path className="structure-chute" d={d} />;
}

/** Only the pane scrolls: on a phone the page would otherwise jump between panes at every step. */
function showLatestStep(drawing: SVGSVGElement): void {
  const [pane, cell] = [
    drawing.closest(".sheet-scroll"),
    drawing.querySelector("[data-place]:has([data-touched=true])"),
  ];
  if (!pane || !cell) return;
  const [own, room] = [cell.getBoundingClientRect(), pane.getBoundingClientRect()];
  const beyond = (before: number, after: number) => Math.max(0, after + 8) + Math.min(0, before - 8);
  pane.scrollBy(
    beyond(own.left - room.left, own.right - room.right),
    beyond(own.top - room.top, own.bottom - room.bottom),
  );
}

function idleCacheInWords({ dirty_lines, flushing_lines }: PersistenceCloseUp, isDark: boolean): string {
  const lines = dirty_lines + flushing_lines;
  if (isDark) return "The crash has emptied it.";
  if (lines === 0) return "No store is waiting to become durable.";
  return `Recovery needs none of its ${plural(lines, "unsaved line")}.`;
}

interface Props {
  moment: PersistenceCloseUp;
  /** The power has just failed. */
  isDark: boolean;
  room: Size;
}

export function Drawing({ moment, isDark, room }: Props) {
  const drawing = useRef<SVGSVGElement>(null);
  const [pointed, setPointed] = useState<number>();
  // A pixel to spare, lest rounding bring a scroll bar.
  const layout = useMemo(
    () => layOut(moment.structures, { ...room, width: room.width - 1, height: room.height - 1 }),
    [moment, room],
  );
  useEffect(() => {
    if (layout && drawing.current) showLatestStep(drawing.current);
  }, [layout]);
  const { width, height, scale, bands, rows, copies, arrows } = layout;
  const cache = bands.find(({ kind }) => kind === "cache");
  const cacheY = cache ? cache.y + cache.height / 2 : 0;
  const pointing = (address: number) => ({
    onPointerEnter: () => setPointed(address),
    onPointerLeave: () => setPointed(undefined),
  });
  return (
    <svg
      ref={drawing}
      className="structures"
      role="img"
      aria-label="The engine's structures in the CPU cache and on the device. “Tables and export” lists them."
      viewBox={`0 0 ${width} ${height}`}
      style={{ width: rem(width * scale) }}
      data-dark={isDark}
    >
      {bands.map((band) => (
        <BandFrame key={band.kind} band={band} width={width} />
      ))}
      {copies.map((copy) => (
        <Chute key={copy.address} copy={copy} />
      ))}
      {rows.map((row, i) => rows[i - 1]?.row.name !== row.row.name && <RowName key={row.y} row={row} />)}
      {arrows.map(({ id, from, to, kind, line, head }) => (
        <g
          key={id}
          className="structure-arrow"
          data-kind={kind}
          data-pointed={from === pointed || to === pointed}
        >
          <path d={line} />
          <path d={head} />
        </g>
      ))}
      {rows.map(({ row, blocks, y }) =>
        blocks.map(({ block, cells }) => (
          <g
            key={block.address}
            data-place={row.volatile ? "working" : "device"}
            data-row={row.name}
            {...pointing(block.address)}
          >
            <title>{`${capitalised(block.name)}, at address ${block.address}`}</title>
            {[...cells.entries()].map(([index, at]) => (
              <Cell key={index} at={at} version={row.volatile ? "seen" : "durable"} fall={y - cacheY} />
            ))}
          </g>
        )),
      )}
      {arrows.map(({ id, kind, start }) => (
        <circle key={id} className="structure-arrow" data-kind={kind} cx={start.x} cy={start.y} r={2.2} />
      ))}
      {copies.map((copy) => (
        <g key={copy.address} data-place="cache" {...pointing(copy.address)}>
          <text className="structure-copy-name" x={middleOf(copy)} y={(copy.cells[0]?.y ?? 0) - 7}>
            {copy.name}
          </text>
          {[...copy.cells.entries()].map(([index, at]) => (
            <Cell key={index} at={at} version="seen" />
          ))}
        </g>
      ))}
      {copies.length === 0 && (
        <text className="structure-note" x={LEFT + 4} y={cacheY}>
          {idleCacheInWords(moment, isDark)}
        </text>
      )}
    </svg>
  );
}
