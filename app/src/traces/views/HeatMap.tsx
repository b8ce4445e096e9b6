// Traffic by address and time. A box drawn on it becomes the selection, which zooms it.
import { range, scaleLinear } from "d3";
import { useEffect, useRef } from "react";
import { TableBehind } from "../../charts/TableBehind";
import { slice } from "../../engine/client";
import type { Heat } from "../../engine/generated";
import { refocus } from "../../state/explorer";
import { useTheme } from "../../theme/theme";
import { begin, fillBox, type Rect } from "../../ui/canvas";
import { moment } from "../../ui/format";
import { rem, type Size } from "../../ui/useSize";
import { Brush } from "./Brush";

const BOTTOM = 16;
/** Cells this many powers of ten below the hottest all look alike. */
const DECADES = 3;

function heatTable(
  { cells, columns, rows, from_s, to_s, from_page, to_page, bands }: Heat,
  floats: Float32Array,
) {
  const shares = slice(floats, cells);
  const stretch = (row: number) => {
    const page = Math.floor(from_page + (row * (to_page - from_page)) / rows);
    return `${bands.find((band) => band.from_page <= page && page < band.to_page)?.name ?? "pages"}, from ${page}`;
  };
  return {
    title: "Samples, in % of the busiest cell",
    head: [
      "Sampled pages",
      ...range(columns).map((column) => moment(from_s + (column * (to_s - from_s)) / columns, to_s - from_s)),
    ],
    rows: range(rows).map((row) => [
      stretch(row),
      ...shares.slice(row * columns, (row + 1) * columns).map((share) => 100 * share),
    ]),
  };
}

export function HeatMap({ heat, floats, size }: { heat: Heat; floats: Float32Array; size: Size }) {
  const palette = useTheme((theme) => theme.palette);
  const canvas = useRef<HTMLCanvasElement>(null);
  const plot = { x: 0, y: 0, w: size.width, h: size.height - BOTTOM };
  const x = scaleLinear([heat.from_s, heat.to_s], [0, plot.w]);
  const y = scaleLinear([heat.from_page, heat.to_page], [plot.h, 0]);
  useEffect(() => {
    const context = begin(canvas.current, size);
    if (!context) return;
    const { width, height } = context.canvas;
    const [across, down] = [width / heat.columns, (height * (1 - BOTTOM / size.height)) / heat.rows];
    // Whole device pixels, or seams would show between the cells.
    context.resetTransform();
    slice(floats, heat.cells).forEach((share, cell) => {
      const [column, row] = [cell % heat.columns, heat.rows - 1 - Math.floor(cell / heat.columns)];
      const box = {
        x: Math.floor(column * across),
        y: Math.floor(row * down),
        w: Math.ceil(across),
        h: Math.ceil(down),
      };
      fillBox(
        context,
        box,
        0,
        share > 0 ? palette.load(100 * (1 + Math.log10(share) / DECADES)) : palette.well,
      );
    });
  }, [heat, floats, palette, size]);
  const zoom = (box: Rect) => {
    if (box.w < 3 || box.h < 3) return;
    const [from_s, to_s] = [box.x, box.x + box.w].map((at) => Number(x.invert(at).toPrecision(7)));
    refocus({
      from_s,
      to_s,
      from_page: Math.floor(y.invert(box.y + box.h) + 1e-6),
      to_page: Math.ceil(y.invert(box.y) - 1e-6),
    });
  };
  const span = heat.to_s - heat.from_s;
  return (
    <>
      <TableBehind make={() => [heatTable(heat, floats)]} />
      <canvas ref={canvas} className="heat-cells" />
      <svg
        className="strips"
        viewBox={`0 0 ${size.width} ${size.height}`}
        role="img"
        aria-label={`Pages from ${heat.addresses.join(" to ")}`}
      >
        {heat.bands.map(({ from_page }) => (
          <line key={from_page} className="band-edge" x2={plot.w} y1={y(from_page)} y2={y(from_page)} />
        ))}
        <text className="quiet" y={size.height - 2}>
          {moment(heat.from_s, span)}
        </text>
        <text className="quiet" x={plot.w} y={size.height - 2} textAnchor="end">
          {moment(heat.to_s, span)}
        </text>
        <Brush area={plot} onEnd={zoom} />
      </svg>
      {heat.bands
        .filter(({ from_page, to_page }) => y(from_page) - y(to_page) >= 18)
        .map(({ name, from_page, to_page }) => (
          <button
            key={from_page}
            type="button"
            className="band clipped"
            style={{ top: rem(y(to_page) + 2) }}
            onClick={() => refocus({ from_page, to_page })}
          >
            {name}
          </button>
        ))}
    </>
  );
}

export function HeatKey({ heat: { addresses } }: { heat: Heat }) {
  return (
    <>
      <span
        className="clipped gesture"
        title={`Sampled pages from ${addresses[0]} at the bottom to ${addresses[1]} at the top`}
      >
        Drag to zoom.
      </span>
      <span className="heat-key">
        1/{(10 ** DECADES).toLocaleString("en-US")} <span className="ramp" /> busiest
      </span>
    </>
  );
}
