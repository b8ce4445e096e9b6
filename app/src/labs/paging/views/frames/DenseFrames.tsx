// Many frames, as strips of small cells.
import { CanvasView } from "../../../../charts/CanvasView";
import type { FrameView } from "../../../../engine/generated";
import { select } from "../../../../state/view";
import { useTheme } from "../../../../theme/theme";
import {
  type Context,
  centre,
  clamp,
  contains,
  fillBox,
  inset,
  type Pen,
  type Point,
  type Rect,
  strokeBox,
  write,
} from "../../../../ui/canvas";
import { DataTable } from "../../../../ui/DataTable";
import { count } from "../../../../ui/format";
import { pointIn } from "../../../../ui/useSize";
import { pageSelection, regionLetter, regionOf, useSelectedPage } from "../pages";
import { type CacheProps, frameFacts, isVictim } from "./cache";
import { itemsOf, placeOf } from "./layout";

function paintFrame({ context, palette }: Pen, box: Rect, frame: FrameView, region: number): void {
  const side = Math.min(box.w, box.h);
  context.globalAlpha = side >= 12 ? 0.42 : 0.55;
  fillBox(context, box, side >= 12 ? 2 : 0, palette.node(Math.max(0, region)));
  context.globalAlpha = 1;
  if (!frame.dirty) return;
  const [right, fold] = [box.x + box.w, clamp(side * 0.4, 4, 8)];
  context.fillStyle = palette.hot;
  context.beginPath();
  context.moveTo(right - fold, box.y);
  context.lineTo(right, box.y);
  context.lineTo(right, box.y + fold);
  context.fill();
}

function paintGap({ context, palette }: Pen, box: Rect): void {
  const dot = clamp(box.w / 7, 1, 3);
  const { x, y } = centre(box);
  for (const step of [-2, 0, 2])
    fillBox(context, { x: x + (step - 0.5) * dot, y: y - dot / 2, w: dot, h: dot }, 0, palette.text);
}

/** What the picture says, for those who cannot see it. */
function Summary({ slices, regions }: CacheProps) {
  return (
    <div className="visually-hidden">
      <DataTable
        aria-label="Slices of the frame cache"
        rows={slices}
        columns={[
          { head: "Thread", cell: (_, thread) => thread },
          { head: "Frames", cell: ({ frames }) => count(frames) },
          { head: "In use", cell: ({ used }) => count(used) },
          { head: "Dirty", cell: ({ dirty }) => count(dirty) },
          { head: "Faults", cell: ({ faults }) => count(faults) },
          {
            head: "Next victim",
            cell: ({ order: [first] }) =>
              first ? `page ${first.name}, ${frameFacts(first, regions)}` : "none",
          },
        ]}
      />
    </div>
  );
}

export function DenseFrames(props: CacheProps & { onHover: (page: number | undefined) => void }) {
  const { lane, slices, regions, grid, size, onHover } = props;
  const palette = useTheme((theme) => theme.palette);
  const selected = useSelectedPage();
  const places = slices.flatMap((slice, thread) =>
    itemsOf(slice, grid.rows * grid.columns).map((item, place) => ({
      slice,
      item,
      box: placeOf(grid, size, thread, place),
    })),
  );
  const cells = places.flatMap(({ item, ...rest }) =>
    item.kind === "frame" ? [{ ...rest, frame: item.frame }] : [],
  );
  const chosen = cells.find(({ frame }) => frame.page === selected);
  const pageAt = (point: Point) => cells.find(({ box }) => contains(box, point))?.frame.page;

  function paint(context: Context): void {
    const pen = { context, palette };
    const margin = Math.min(grid.w, grid.h) >= 12 ? 1 : 0.5;
    const every = 2 ** Math.max(0, Math.ceil(Math.log2(10 / (grid.h * grid.rows))));
    for (let thread = 0; grid.label > 0 && thread < slices.length; thread += every) {
      const { x, y, h } = placeOf(grid, size, thread, 0);
      const style = { size: 11, align: "right", colour: palette.muted } as const;
      write(pen, `${thread}`, { x: x - 5, y: y + h / 2 }, style);
    }
    for (const { item, box } of places) {
      if (item.kind === "gap") paintGap(pen, box);
      if (item.kind === "free") strokeBox(context, inset(box, margin), 0, palette.line);
    }
    const longest = Math.max(...cells.map(({ frame }) => frame.name.length));
    const named = longest * 6.8 < grid.w - 4;
    for (const { slice, frame, box } of cells) {
      const region = regionOf(regions, frame.page);
      paintFrame(pen, inset(box, margin), frame, region);
      if (isVictim(slice, frame)) strokeBox(context, box, 2, palette.text, 2 * margin + 0.5);
      const text = named ? frame.name : regions.length > 1 && regionLetter(region);
      if (text && box.h >= 14 && box.w >= 14) write(pen, text, centre(box), { size: 11, align: "center" });
    }
    if (chosen) strokeBox(context, inset(chosen.box, -3), 6, palette.text, 2);
  }

  function move(dx: number, dy: number) {
    const from = chosen && centre(chosen.box);
    const distance = ({ box }: { box: Rect }) =>
      from ? Math.hypot(centre(box).x - from.x, centre(box).y - from.y) : 0;
    const beyond = cells.filter(({ box }) => from && dy * (centre(box).y - from.y) > 1);
    const next = dy
      ? beyond.toSorted((a, b) => distance(a) - distance(b))[0]
      : chosen && cells[cells.indexOf(chosen) + dx];
    const page = (next ?? chosen ?? cells[0])?.frame.page;
    return page === undefined ? undefined : pageSelection(page);
  }

  return (
    <div
      className="dense-frames"
      onPointerMove={(event) => onHover(pageAt(pointIn(event, size)))}
      onPointerLeave={() => onHover(undefined)}
    >
      <CanvasView
        label="Frame cache"
        size={size}
        onChoose={(chosen) => select(chosen, lane.index)}
        paint={paint}
        pick={(point) => {
          const page = pageAt(point);
          return page === undefined ? undefined : pageSelection(page);
        }}
        move={move}
      />
      <Summary {...props} />
    </div>
  );
}
