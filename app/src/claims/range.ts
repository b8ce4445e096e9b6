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

/** About three digits, or all the decimals of the published figure, which is never rounded. */
export function figure(value: number, published: number | null = null): string {
  const size = Math.abs(value);
  const decimals = Math.max(
    size >= 100 ? 0 : size >= 10 ? 1 : 2,
    String(published).split(".")[1]?.length ?? 0,
  );
  return format(`,.${decimals}~f`)(value);
}

export function withUnit(text: string, unit: string): string {
  return ["", "%", "×"].includes(unit) ? text + unit : `${text} ${unit}`;
}

export function describeRange({ low, high, unit }: Pick<ClaimResult, "low" | "high" | "unit">): string {
  if (low !== null && high !== null) return withUnit(`${figure(low)} to ${figure(high)}`, unit);
  if (low !== null) return `at least ${withUnit(figure(low), unit)}`;
  return high === null ? "any value" : `at most ${withUnit(figure(high), unit)}`;
}
