// Lines over any x, with a key that reads them all at a cursor.
import { line, sort } from "d3";
import { useState } from "react";
import { nodeColour } from "../theme/palette";
import { clamp } from "../ui/canvas";
import { type Size, useSize } from "../ui/useSize";
import { Axes } from "./Axes";
import { DASHES } from "./curves";
import { LETTER_WIDTH } from "./labels";
import { type Extent, type Line, layOut } from "./lineLayout";
import { Picker } from "./Picker";
import { stopsOf, Values, valueAt } from "./Values";
import "./lineChart.css";

interface Props {
  lines: Line[];
  /** The lines that the scales must hold, these among them. */
  scaleTo?: Line[];
  x: Extent;
  y: Extent;
  /** The id of the line to stress. */
  own?: string;
  /** The lines come in pairs of one colour, the first dashed. */
  paired?: boolean;
  /** Where the cursor rests. */
  here: number;
  /** Where the user points, for charts that share a cursor. */
  pointed?: number;
  onPoint?: (x: number | undefined) => void;
  /** It fills a wide, low room, so the key stands beside the plot. */
  keyBeside?: boolean;
  /** The lines are faint beyond `here`. */
  growing?: boolean;
  /** An x to draw the eye to. Beyond it things are good, unless it is `neutral`. */
  landmark?: { at: number; label: string; neutral?: boolean };
  pick: { label: string; act: (x: number) => void };
}

/** With more points than this, only the one at the cursor is marked. */
const MOST_MARKED = 16;

const lookOf = (id: string, index: number, { own, paired }: Props) => ({
  className: id === own ? "line own" : "line",
  style: { "--hue": nodeColour(paired ? Math.floor(index / 2) : index) },
  strokeDasharray: id === own ? "none" : DASHES[index % (paired ? 2 : DASHES.length)],
});

function Plot(props: Props & Required<Pick<Props, "onPoint">> & { size: Size }) {
  const { lines, scaleTo = lines, x, y, own, here, pointed, onPoint, growing, landmark, pick, size } = props;
  const { across, up } = layOut(scaleTo, x, y, size);
  const [toX, toY] = [across.scale, up.scale];
  const [[left = 0, right = 0], [bottom = 0, top = 0]] = [toX.range(), toY.range()];
  const at = pointed ?? here;
  const path = line()
    .x(([each]) => toX(each))
    .y(([, each]) => toY(each));
  const upright = (each: number) => `M${clamp(toX(each), left, right)} ${top}V${bottom}`;
  const readings = lines.map((each) => `${each.label} ${y.value(valueAt(each, at) ?? Number.NaN)}`);
  const flipped = landmark && toX(landmark.at) - left < landmark.label.length * LETTER_WIDTH + 8;
  return (
    <div className="line-chart">
      <svg viewBox={`0 0 ${size.width} ${size.height}`} aria-hidden="true">
        {landmark && !landmark.neutral && (
          <rect
            className="beyond"
            x={toX(landmark.at)}
            y={top}
            width={right - toX(landmark.at)}
            height={bottom - top}
          />
        )}
        <Axes x={{ ...across, text: x.tick }} y={{ ...up, text: y.tick }} />
        <g className="axes">
          <text x={(left + right) / 2} y={bottom + 32} textAnchor="middle">
            {x.name}
          </text>
        </g>
        {(toY.domain()[0] ?? 0) < 0 && <path className="zero" d={`M${left} ${toY(0)}H${right}`} />}
        <path className="here" d={upright(here)} />
        {at !== here && <path className="cursor" d={upright(at)} />}
        {sort([...lines.entries()], ([, { id }]) => id === own).map(([index, { id, points }]) => {
          const { strokeDasharray, ...look } = lookOf(id, index, props);
          const past = growing ? points.filter(([each]) => each <= here) : points;
          const marked =
            points.length > MOST_MARKED || growing ? points.filter(([each]) => each === at) : points;
          return (
            <g key={id} {...look}>
              {growing && (
                <path className="to-come" d={path(points) ?? ""} strokeDasharray={strokeDasharray} />
              )}
              <path d={path(past) ?? ""} strokeDasharray={strokeDasharray} />
              {marked.map(([each, value]) => (
                <circle key={each} cx={toX(each)} cy={toY(value)} r={each === at ? 5 : 3} />
              ))}
            </g>
          );
        })}
        {landmark && (
          <g className={landmark.neutral ? "landmark neutral" : "landmark"}>
            <path d={upright(landmark.at)} />
            <text
              x={toX(landmark.at) + (flipped ? 7 : -7)}
              y={top + 13}
              textAnchor={flipped ? "start" : "end"}
            >
              {landmark.label}
            </text>
          </g>
        )}
      </svg>
      <Picker
        label={pick.label}
        stops={stopsOf(lines)}
        value={at}
        text={[x.value(at), ...readings].join("; ")}
        span={[left, right]}
        share={(each) => (toX(each) - left) / (right - left)}
        onPoint={onPoint}
        onPick={(each) => each !== here && pick.act(each)}
      />
    </div>
  );
}

export function LineChart(props: Props) {
  const [ownPointed, setOwnPointed] = useState<number>();
  const { lines, x, y, here, pointed = ownPointed, onPoint = setOwnPointed, keyBeside } = props;
  const [ref, size] = useSize<HTMLDivElement>();
  const at = pointed ?? here;
  return (
    <div className={keyBeside ? "keyed-chart key-beside" : "keyed-chart"}>
      <p className="spread">
        <strong className="clipped">{y.name}</strong>
        <span className="muted">{x.value(at)}</span>
      </p>
      <div ref={ref} className="keyed-plot">
        {size && <Plot {...props} pointed={pointed} onPoint={onPoint} size={size} />}
      </div>
      <ul className="legend">
        {lines.map((each, index) => {
          const value = valueAt(each, at);
          return (
            <li key={each.id}>
              <svg viewBox="0 0 22 6" aria-hidden="true" {...lookOf(each.id, index, props)}>
                <path d="M0 3h22" />
              </svg>
              <span className="clipped">{each.label}</span>
              <strong>{value === undefined ? "–" : y.value(value)}</strong>
            </li>
          );
        })}
      </ul>
      <Values lines={lines} x={x} y={y} />
    </div>
  );
}
