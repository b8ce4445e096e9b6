// Amounts over time, in strips of stacked layers. Time that is not covered is a gap, and so is an unknown amount.
import { area, cumsum, max, scaleLinear } from "d3";
import type { ReactNode } from "react";
import type { Rect } from "../ui/canvas";
import { known, type Maybe } from "../ui/format";
import type { Size } from "../ui/useSize";
import type { Scale } from "./Axes";

/** `T` stands for one stretch of time, such as a frame or a tick. */
export interface Strip<T> {
  label: string;
  layers: { value: (stretch: T) => Maybe; colour: string }[];
  wording: (value: number) => string;
}

export interface Stretch<T> {
  of: T;
  from: number;
  to: number;
}

const GAP = 5;

/** What the labels leave to the strips. */
export const plotOf = ({ width, height }: Size): Rect => ({ x: 128, y: 7, w: width - 130, h: height - 23 });

interface Props<T> {
  label: string;
  strips: Strip<T>[];
  stretches: Stretch<T>[];
  x: Scale;
  ticks: number[];
  tickText: (time: number) => string;
  size: Size;
  children?: ReactNode;
}

function Stack<T>({
  strip,
  stretches,
  x,
  box,
}: Pick<Props<T>, "stretches" | "x"> & { strip: Strip<T>; box: Rect }) {
  const corners = stretches.flatMap(({ of, from, to }, index) => {
    const values = strip.layers.map(({ value }) => value(of));
    const levels = values.every(known) ? [0, ...cumsum(values)] : [];
    const gap = from > (stretches[index - 1]?.to ?? from) ? [{ time: from, levels: [] }] : [];
    return [...gap, { time: from, levels }, { time: to, levels }];
  });
  const peak = max(corners, ({ levels }) => levels.at(-1));
  const y = scaleLinear([0, peak || 1], [box.y + box.h, box.y]);
  const outline = (layer: number) =>
    area<(typeof corners)[number]>()
      .defined(({ levels }) => levels.length > 0)
      .x(({ time }) => x(time))
      .y0(({ levels }) => y(levels[layer] ?? 0))
      .y1(({ levels }) => y(levels[layer + 1] ?? 0))
      .digits(1)(corners);
  return (
    <g>
      <rect className="well" x={box.x} y={box.y} width={box.w} height={box.h} />
      <text y={box.y + box.h / 2 - 3}>{strip.label}</text>
      <text className="quiet" y={box.y + box.h / 2 + 11}>
        {known(peak) ? `0 to ${strip.wording(peak)}` : "unknown"}
      </text>
      {[...strip.layers.entries()].map(([layer, { colour }]) => (
        <path key={layer} d={outline(layer) ?? ""} fill={colour} />
      ))}
    </g>
  );
}

export function Strips<T>({ label, strips, stretches, x, ticks, tickText, size, children }: Props<T>) {
  const plot = plotOf(size);
  const pitch = (plot.h + GAP) / strips.length;
  return (
    <svg className="strips" viewBox={`0 0 ${size.width} ${size.height}`} role="img" aria-label={label}>
      {strips.map((strip, at) => (
        <Stack
          key={strip.label}
          strip={strip}
          stretches={stretches}
          x={x}
          box={{ ...plot, y: plot.y + at * pitch, h: pitch - GAP }}
        />
      ))}
      {ticks
        .filter((time) => x(time) < size.width - 30)
        .map((time) => (
          <text key={time} className="quiet" x={x(time)} y={size.height - 2} textAnchor="middle">
            {tickText(time)}
          </text>
        ))}
      {children}
    </svg>
  );
}
