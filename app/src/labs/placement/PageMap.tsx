// The address space, region by region. Each node has a lane, and a page is drawn in the lane of its home.

import { useState } from "react";
import { CanvasView } from "../../charts/CanvasView";
import { TableBehind } from "../../charts/TableBehind";
import type { MachineView, RegionView } from "../../engine/generated";
import { type Detail, useCloseUp } from "../../state/closeUps";
import { machineOf, type Picture } from "../../state/session";
import { select, useView } from "../../state/view";
import { useTheme } from "../../theme/theme";
import { type Context, clamp, contains, fillBox, type Pen, type Rect, write } from "../../ui/canvas";
import { bytes } from "../../ui/format";
import { rem, type Size } from "../../ui/useSize";
import type { PaneViewProps } from "../../workbench/lab";
import { PageKey } from "./machine/MachineKey";
import { regionsOf } from "./moment";
import { type Pages, pagesOf, pageTable, paintPage, ringPage } from "./pages";
import { pickCells } from "./pickCells";

const TITLE = 22;
const GAP = 8;
/** Kept clear for the words on the rule beneath. */
const FOOT = 10;
const LEFT = 40;
const RIGHT = 12;
const NARROWEST_CELL = 7;
const WIDEST_CELL = 40;

interface Strip {
  region: number;
  view: RegionView;
  /** The full width, of which a region with few pages takes only a part. */
  room: number;
  area: Rect;
  cells: number[];
}

function paintStrip(pen: Pen, { nodes }: MachineView, strip: Strip, pages: Pages): void {
  const { context, palette } = pen;
  const { view, room, area, cells } = strip;
  const y = area.y - TITLE / 2;
  const sizes = [`${bytes(view.bytes)} in ${bytes(view.page_bytes)} pages`, bytes(view.bytes)];
  const style = { colour: palette.muted, align: "right", room: room * 0.6 } as const;
  const used = write(pen, sizes, { x: area.x + room, y }, style);
  const names = [view.name, ...[24, 16, 8].map((letters) => `${view.name.slice(0, letters)}…`)];
  write(pen, names, { x: RIGHT, y }, { size: 13, weight: 600, room: room + LEFT - RIGHT - used - 8 });

  const [across, down] = [area.w / cells.length, area.h / nodes.length];
  const gap = down >= 6 ? 1.5 : 0;
  nodes.forEach(({ id }, node) => {
    const top = area.y + node * down;
    fillBox(context, { ...area, y: top, h: down - gap }, 0, palette.raised);
    fillBox(context, { x: area.x - 6, y: top, w: 3, h: down - gap }, 0, palette.node(node));
    if (node % 2 ** Math.max(0, Math.ceil(Math.log2(11 / down))) === 0) {
      write(pen, `${id}`, { x: area.x - 10, y: top + down / 2 }, { align: "right", colour: palette.muted });
    }
    cells.forEach((cell, i) => {
      paintPage(pen, pages, cell, node, {
        x: area.x + i * across,
        y: top,
        w: across - 1.5,
        h: down - gap,
      });
    });
  });
  cells.forEach((cell, i) => {
    if (!Number.isNaN(pages.homes[cell])) return;
    const middle = { x: area.x + (i + 0.5) * across, y: area.y + area.h / 2 };
    write(pen, "?", middle, { align: "center", colour: palette.muted });
  });
}

function layOutStrips(detail: Detail, { scenario }: Picture, size: Size): Strip[] {
  const count = machineOf(scenario).nodes.length;
  const fair = (size.height - GAP) / regionsOf(detail).length - TITLE - GAP;
  const height = clamp(fair, Math.min(count * 11, Math.max(44, count * 1.5)), count * 80);
  const regions = [...regionsOf(detail).entries()];
  // A recording has many tiny mappings, which would push the ones that matter out of sight.
  if (scenario.trace) regions.sort(([, a], [, b]) => b.bytes - a.bytes);
  return regions.map(([region, view], i): Strip => {
    const room = size.width - LEFT - RIGHT;
    const area = {
      x: LEFT,
      y: TITLE + i * (TITLE + height + GAP),
      w: Math.min(room, view.homes.length * WIDEST_CELL),
      h: height,
    };
    const picked = pickCells(
      [{ bytes: 1, cells: view.homes.length }],
      Math.floor(area.w / NARROWEST_CELL),
      count,
    );
    return { region, view, room, area, cells: picked.map(({ cell }) => cell) };
  });
}

const columnOf = (strip: Strip, cell: number) =>
  Math.max(
    0,
    strip.cells.findLastIndex((each) => each <= cell),
  );

function pageAt(strip: Strip | undefined, column: (strip: Strip) => number) {
  const cell = strip?.cells[clamp(Math.floor(column(strip)), 0, strip.cells.length - 1)];
  return strip && cell !== undefined ? ({ kind: "page", region: strip.region, cell } as const) : undefined;
}

export function PageMap({ picture, lane, size }: PaneViewProps) {
  const machine = machineOf(picture.scenario);
  const detail = useCloseUp(lane.run);
  const palette = useTheme((theme) => theme.palette);
  const page = useView(({ selection }) => (selection?.kind === "page" ? selection : undefined));
  const [scrollbar, setScrollbar] = useState(0);
  if (!detail?.placement?.regions.length) return <p className="empty">This run has no pages.</p>;

  const width = size.width - scrollbar / size.zoom;
  const height = size.height - FOOT;
  const strips = layOutStrips(detail, picture, { ...size, width, height });
  const bottom = Math.max(...strips.map(({ area }) => area.y + area.h + GAP));
  const whole = { ...size, width, height: Math.max(height - 1, bottom) };

  const row = strips.findIndex(({ region }) => region === page?.region);

  function paint(context: Context): void {
    for (const strip of strips)
      if (detail) paintStrip({ context, palette }, machine, strip, pagesOf(detail, strip.view));
    const strip = strips[row];
    if (!page || !strip) return;
    const w = strip.area.w / strip.cells.length;
    ringPage(
      { context, palette },
      {
        ...strip.area,
        x: strip.area.x + columnOf(strip, page.cell) * w,
        w: w - 1.5,
      },
    );
  }

  return (
    <div
      className="page-map"
      style={{ bottom: rem(FOOT) }}
      ref={(box) => void (box && setScrollbar(box.offsetWidth - box.clientWidth))}
    >
      <TableBehind make={() => [pageTable(detail, machine)]} />
      <div style={{ height: rem(whole.height) }}>
        <CanvasView
          label="Page map"
          size={whole}
          onChoose={(chosen) => select(chosen, lane.index)}
          paint={paint}
          pick={(point) =>
            pageAt(
              strips.find(({ area }) => contains(area, point)),
              ({ area, cells }) => ((point.x - area.x) / area.w) * cells.length,
            )
          }
          move={(dx, dy) =>
            pageAt(strips[clamp(row + dy, 0, strips.length - 1)], (strip) =>
              page ? columnOf(strip, page.cell) + dx : 0,
            )
          }
        />
      </div>
    </div>
  );
}

export const PageMapKey = () => (
  <>
    <p>
      Addresses rise to the right. Each row is a node, and a page is drawn in the row of the node that holds
      it.
    </p>
    <PageKey />
    <p>Each column shows one page from its range of addresses. “?” marks a page whose node is unknown.</p>
  </>
);
