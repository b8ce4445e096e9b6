import { format, scaleLinear } from "d3";
import type { ClaimResult } from "../engine/generated";

type Figures = Pick<ClaimResult, "published" | "model" | "low" | "high">;

/** Positions across the graphic, from 0 to 100. An unbounded side of the range runs to the edge. */
export function layOut({ published, model, low, high }: Figures) {
  const values = [published, model, low, high].filter((value) => value !== null);
  const x = scaleLinear([Math.min(...values), Math.max(...values)], [14, 86]);
  return {
    published: published === null ? null : x(published),
    model: model === null ? null : x(model),
    low: low === null ? 0 : x(low),
    high: high === null ? 100 : x(high),
  };
}

export function figure(value: number): string {
  const size = Math.abs(value);
  return format(size >= 100 ? ",.0f" : size >= 10 ? ".1~f" : ".2~f")(value);
}

export function withUnit(text: string, unit: string): string {
  return ["", "%", "×"].includes(unit) ? text + unit : `${text} ${unit}`;
}

export function describeRange({ low, high, unit }: Pick<ClaimResult, "low" | "high" | "unit">): string {
  if (low !== null && high !== null) return withUnit(`${figure(low)} to ${figure(high)}`, unit);
  if (low !== null) return `at least ${withUnit(figure(low), unit)}`;
  return high === null ? "any value" : `at most ${withUnit(figure(high), unit)}`;
}
