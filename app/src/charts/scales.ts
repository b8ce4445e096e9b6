// Scales for values whose range is not known beforehand.
import { range, scaleLinear, scaleLog } from "d3";
import { roundUp } from "../ui/format";
import type { Scale } from "./Axes";

/** Beyond this ratio a linear scale would flatten the low values. */
const LOG_FROM_RATIO = 30;

export const wantsLog = (low: number, high: number) => low > 0 && high / low > LOG_FROM_RATIO;

export interface Fitted {
  scale: Scale;
  ticks: number[];
}

/** Round ticks, about `most` of them at the most. Where all values are whole, so are the ticks. */
export function fitLinear(high: number, span: [number, number], most: number, whole: boolean): Fitted {
  const scale = scaleLinear([0, high || 1], span);
  return { scale, ticks: scale.ticks(most).filter((tick) => !whole || Number.isInteger(tick)) };
}

export function fitLog(low: number, high: number, span: [number, number], most: number): Fitted {
  const floor = 1 / roundUp(1 / low);
  const decades = range(Math.floor(Math.log10(floor)), Math.log10(high) + 1e-9).map((power) => 10 ** power);
  const within = (steps: number[]) =>
    decades
      .flatMap((decade) => steps.map((step) => step * decade))
      .filter((tick) => tick >= floor * 0.999 && tick <= high);
  const ticks = [within([1, 2, 5]), within([1, 3])].find(({ length }) => length <= most) ?? within([1]);
  const every = Math.ceil(ticks.length / Math.max(2, most));
  return { scale: scaleLog([floor, high], span), ticks: ticks.filter((_, i) => i % every === 0) };
}
