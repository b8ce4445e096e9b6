import type { ScaleContinuousNumeric } from "d3";

export type Scale = ScaleContinuousNumeric<number, number>;

export interface Axis {
  scale: Scale;
  ticks: number[];
  text: (tick: number) => string;
}

/** Rules across the plot with their values on the left, and the values of `x` beneath. */
export function Axes({ x, y }: { x: Axis; y: Axis }) {
  const [left = 0, right = 0] = x.scale.range();
  const [bottom = 0] = y.scale.range();
  return (
    <g className="axes">
      {y.ticks.map((tick) => (
        <g key={tick} transform={`translate(0 ${y.scale(tick)})`}>
          <line x1={left} x2={right} />
          <text x={left - 9} dy="0.35em" textAnchor="end">
            {tick === 0 ? "0" : y.text(tick)}
          </text>
        </g>
      ))}
      {x.ticks.map((tick) => (
        <text key={tick} x={x.scale(tick)} y={bottom + 16} textAnchor="middle">
          {x.text(tick)}
        </text>
      ))}
    </g>
  );
}
