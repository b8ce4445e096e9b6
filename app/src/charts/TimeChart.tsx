// A metric over time. The curves are drawn once; only the playhead moves, and it does so outside React.
import { line, max, scaleLinear } from "d3";
import { memo, type PointerEvent, useEffect, useRef } from "react";
import { clock, useClock } from "../state/clock";
import { moment } from "../ui/format";
import { rem, type Size } from "../ui/useSize";
import { Axes, type Scale } from "./Axes";
import { type Curve, lastKnown, lonePoints } from "./curves";
import { LETTER_WIDTH, shortened, spreadOut } from "./labels";

const MARGIN = { left: 62, top: 8, bottom: 20 };
const LABEL_PITCH = 14;
/** Events of one kind closer than this on one curve share a mark. */
const MARK_SPACING = 20;

type AxesProps = Pick<Props, "unit" | "write" | "countsSteps"> & { x: Scale; y: Scale; duration: number };

function TimeAxes({ x, y, unit, write, countsSteps, duration }: AxesProps) {
  const [left = 0, right = 0] = x.range();
  const [, top = 0] = y.domain();
  const times = x.ticks(Math.max(2, (right - left) / 110));
  // There is no half of a page.
  const levels = [0, top / 2, top].filter((tick) => unit !== "pages" || Number.isInteger(tick));
  return (
    <Axes
      x={{
        scale: x,
        ticks: times,
        text: (tick) => (countsSteps ? String(tick) : moment(tick, duration).replace(/\.0+ /, " ")),
      }}
      y={{ scale: y, ticks: levels, text: write }}
    />
  );
}

function Lines({ curves, x, y, letters }: { curves: Curve[]; x: Scale; y: Scale; letters: number }) {
  const path = line()
    .defined(([, value]) => !Number.isNaN(value))
    .x(([time]) => x(time))
    .y(([, value]) => y(value));
  const [, right = 0] = x.range();
  const ends = curves.map((curve) => lastKnown(curve) ?? ([0, 0] as const));
  const crowded = (curves.length - 1) * LABEL_PITCH > y(0) - 7;
  const named = [...curves.keys()].filter((i) => !(crowded && curves[i]?.ghost));
  const levels = spreadOut(
    named.map((i) => y(ends[i]?.[1] ?? 0)),
    LABEL_PITCH,
    7,
    y(0),
  );
  return curves.map((curve, i) => {
    const [time, value] = ends[i] ?? [0, 0];
    const level = levels[named.indexOf(i)];
    const label = curve.label.length > letters ? (curve.brief ?? curve.label) : curve.label;
    return (
      <g key={curve.key} className={curve.ghost ? "curve ghost" : "curve"}>
        <path d={path(curve.points) ?? ""} strokeDasharray={curve.dash} />
        <path
          className="lone"
          d={lonePoints(curve)
            .map(([at, level]) => `M${x(at)} ${y(level)}h0`)
            .join("")}
        />
        <path d={`M${x(time)} ${y(value) - 4}v8`} />
        {level !== undefined && (
          <>
            <path className="leader" d={`M${x(time)} ${y(value)}H${right}L${right + 10} ${level}`} />
            <text x={right + 14} y={level} dy="0.35em">
              {shortened(label, letters)}
            </text>
          </>
        )}
      </g>
    );
  });
}

function Marks({ curve, x, y, duration }: { curve: Curve; x: Scale; y: Scale; duration: number }) {
  const taken = new Map<string, number>();
  return curve.events.map(({ time_s, title, reason, source }) => {
    if (x(time_s) - (taken.get(source) ?? -MARK_SPACING) < MARK_SPACING) return null;
    taken.set(source, x(time_s));
    const text = `${moment(time_s, duration)}, ${curve.label}: ${title}. ${reason}`;
    return (
      <button
        key={`${source} ${time_s}`}
        type="button"
        className={`mark ${source}`}
        style={{ left: rem(x(time_s)), top: rem(y(lastKnown(curve, time_s)?.[1] ?? 0)) }}
        aria-label={text}
        title={text}
        onClick={() => clock.visit(time_s)}
      />
    );
  });
}

function Scrubber({ x, zoom, duration }: { x: Scale; zoom: number; duration: number }) {
  const [left = 0, right = 0] = x.range();
  const time = useClock((state) => state.time);
  const playhead = useRef<HTMLDivElement>(null);
  useEffect(
    () =>
      clock.follow((now) => {
        // Whole device pixels, so that most frames leave the style, and with it the layers, untouched.
        const offset =
          Math.round((now / duration) * (right - left) * zoom * devicePixelRatio) / devicePixelRatio;
        if (playhead.current) playhead.current.style.transform = `translateX(${offset}px)`;
      }),
    [left, right, zoom, duration],
  );
  const scrub = (event: PointerEvent<HTMLElement>) => {
    if (event.type === "pointerdown") event.currentTarget.setPointerCapture(event.pointerId);
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const box = event.currentTarget.getBoundingClientRect();
    clock.visit(((event.clientX - box.left) / box.width) * duration);
  };
  // The arrow keys, Home and End reach the clock through the app's shortcuts.
  return (
    <div
      className="scrubber"
      role="slider"
      tabIndex={0}
      aria-label="Time"
      aria-valuemin={0}
      aria-valuemax={duration}
      aria-valuenow={time}
      aria-valuetext={moment(time, duration)}
      style={{ left: rem(left), width: rem(right - left) }}
      onPointerDown={scrub}
      onPointerMove={scrub}
    >
      <div ref={playhead} className="playhead" />
    </div>
  );
}

interface Props {
  /** A second of the run stands for one step. */
  countsSteps?: boolean;
  curves: Curve[];
  label: string;
  unit: string;
  write: (value: number) => string;
  size: Size;
}

export const TimeChart = memo(({ curves, label, unit, write, countsSteps, size }: Props) => {
  const duration = useClock((state) => state.duration) || 1;
  // A label beside the axis would give a value to a curve that has none.
  const drawn = curves.filter((curve) => lastKnown(curve));
  const longest = max(drawn, (curve) => curve.label.length) ?? 0;
  // A brief label has no shorter form, so it gets its room even in a narrow chart.
  const least = Math.max(12, max(drawn, (curve) => curve.brief?.length) ?? 0);
  const letters = Math.min(longest, Math.max(least, Math.floor((size.width * 0.2) / LETTER_WIDTH)));
  const peak = max(curves, ({ points }) => max(points, ([, value]) => value)) || 1;
  const x = scaleLinear([0, duration], [MARGIN.left, size.width - letters * LETTER_WIDTH - 18]);
  // Bytes are round in KiB or MiB, not in thousands.
  const multiple = unit === "bytes" ? 1024 ** Math.floor(Math.log2(peak) / 10) : 1;
  const [, top = 1] = scaleLinear([0, peak / multiple], [0, 1])
    .nice(4)
    .domain();
  const y = scaleLinear([0, top * multiple], [size.height - MARGIN.bottom, MARGIN.top]);
  return (
    <>
      <svg viewBox={`0 0 ${size.width} ${size.height}`} role="img" aria-label={`${label} over time`}>
        <TimeAxes x={x} y={y} unit={unit} write={write} countsSteps={countsSteps} duration={duration} />
        <Lines curves={drawn} x={x} y={y} letters={letters} />
      </svg>
      <Scrubber x={x} zoom={size.zoom} duration={duration} />
      {drawn.map((curve) => (
        <Marks key={curve.key} curve={curve} x={x} y={y} duration={duration} />
      ))}
    </>
  );
});
