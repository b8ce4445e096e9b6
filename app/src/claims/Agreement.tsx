// The modelled speed of each measured run against its real one.

import { median, scaleLog } from "d3";
import { Axes } from "../charts/Axes";
import type { ClaimResult } from "../engine/generated";
import { useSize } from "../ui/useSize";
import "../charts/charts.css";

const TICKS = [0.125, 0.25, 0.5, 1, 2, 4, 8];
const [LEAST, MOST] = [0.09, 10];
const BAND = 0.1;
const MARGIN = { left: 46, right: 8, top: 22, bottom: 40 };

const times = (speed: number) => `${Number(speed.toPrecision(3))}×`;
const tickText = (speed: number) => (speed < 1 ? `1/${1 / speed}` : times(speed));

export function Agreement({ runs }: { runs: { title: string; claim: ClaimResult }[] }) {
  const [ref, size] = useSize<HTMLDivElement>();
  const points = runs.flatMap(({ title, claim: { id, text, published, model, holds } }) =>
    published === null || model === null
      ? []
      : [{ id, name: `${title}: ${text}`, real: 1 + published / 100, model: 1 + model / 100, holds }],
  );
  const error = median(points, ({ real, model }) => Math.abs(model / real - 1));
  const { width = 0, height = 0 } = size ?? {};
  const x = scaleLog([LEAST, MOST], [MARGIN.left, width - MARGIN.right]);
  const y = scaleLog([LEAST, MOST], [height - MARGIN.bottom, MARGIN.top]);
  const corners = [
    [LEAST, 1 - BAND],
    [MOST, 1 - BAND],
    [MOST, 1 + BAND],
    [LEAST, 1 + BAND],
  ] as const;
  return (
    <figure className="claims-agreement">
      <div ref={ref}>
        {size && (
          <svg viewBox={`0 0 ${width} ${height}`} role="img" aria-label="Modelled against measured speed">
            <Axes
              x={{ scale: x, ticks: TICKS, text: tickText }}
              y={{ scale: y, ticks: TICKS, text: tickText }}
            />
            <text y={10}>Modelled speed</text>
            <text x={width - MARGIN.right} y={height - 4} textAnchor="end">
              Measured speed
            </text>
            <polygon points={corners.map(([real, by]) => `${x(real)},${y(real * by)}`).join(" ")} />
            {points.map(({ id, name, real, model, holds }) => (
              <circle key={id} className={holds ? "held" : "missed"} cx={x(real)} cy={y(model)} r={3.5}>
                <title>{`${name}. Measured ${times(real)}, modelled ${times(model)}`}</title>
              </circle>
            ))}
          </svg>
        )}
      </div>
      <figcaption className="muted">
        Each dot is a program’s speed on a real server, relative to another placement. The model is within 10%
        inside the band. A ring is a miss.
        {error !== undefined && <b> The median error is {(100 * error).toFixed(1)}%.</b>}
      </figcaption>
    </figure>
  );
}
