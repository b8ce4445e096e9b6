// The scales of a line chart.
import { extent, max, pairs, scaleLinear, scaleLog } from "d3";
import type { Size } from "../ui/useSize";
import { LETTER_WIDTH } from "./labels";
import { type Fitted, fitLog } from "./scales";
import { stopsOf } from "./Values";

export interface Line {
  id: string;
  label: string;
  points: [number, number][];
}

export interface Dimension {
  /** With its unit. */
  name: string;
  tick: (value: number) => string;
  value: (value: number) => string;
}

export interface Extent extends Dimension {
  logarithmic?: boolean;
  /** Ticks are round in this multiple, such as 1,024 for KiB. */
  base?: (high: number) => number;
}

const MARGIN = { top: 10, right: 22, bottom: 39 };
const TICK_PITCH = 38;

function fitUp(values: number[], { logarithmic, base }: Extent, span: [number, number]): Fitted {
  const [low = 0, high = 1] = extent(values);
  const most = Math.max(2, (span[0] - span[1]) / TICK_PITCH);
  if (logarithmic && low > 0) return fitLog(low, Math.max(high, 2 * low), span, most);
  const multiple = base?.(high) ?? 1;
  const [floor, ceiling] = [Math.min(0, low), Math.max(0, high) || (low < 0 ? 0 : 1)];
  const room = 0.06 * (ceiling - floor);
  const domain = [floor < 0 ? floor - room : 0, ceiling + room];
  const round = scaleLinear(
    domain.map((end) => end / multiple),
    span,
  ).ticks(most);
  return { scale: scaleLinear(domain, span), ticks: round.map((tick) => tick * multiple) };
}

/** A few points are their own ticks, unless they crowd at one end. */
function fitAcross(stops: number[], { logarithmic, tick }: Extent, span: [number, number]): Fitted {
  const [low = 1, high = 1] = extent(stops);
  const scale = logarithmic ? scaleLog([low, high], span) : scaleLinear([low, high], span);
  const pitch = ((max(stops, (stop) => tick(stop).length) ?? 1) + 1.5) * LETTER_WIDTH;
  const most = (span[1] - span[0]) / pitch + 1;
  const every = Math.ceil(stops.length / most);
  const own = stops.filter((_, i) => i % every === 0);
  const isCrowded = stops.length > 16 || pairs(own).some(([a, b]) => scale(b) - scale(a) < 0.8 * pitch);
  return { scale, ticks: isCrowded && !logarithmic ? scale.ticks(most / 2).filter(Number.isInteger) : own };
}

export function layOut(scaleTo: Line[], x: Extent, y: Extent, { width, height }: Size) {
  const values = scaleTo.flatMap(({ points }) => points.map(([, value]) => value));
  const up = fitUp(values, y, [height - MARGIN.bottom, MARGIN.top]);
  const left = (max(up.ticks, (tick) => y.tick(tick).length) ?? 1) * LETTER_WIDTH + 14;
  return { up, across: fitAcross(stopsOf(scaleTo), x, [left, width - MARGIN.right]) };
}
