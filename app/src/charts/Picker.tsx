// Lies over a plot, and lets pointer or keys point at one of its x values and then pick it.
import { least } from "d3";
import type { KeyboardEvent, PointerEvent } from "react";
import { clamp } from "../ui/canvas";
import { rem } from "../ui/useSize";

interface Props {
  label: string;
  /** In rising order. */
  stops: number[];
  value: number;
  text: string;
  /** The plot's left and right edges, and how far between them a value lies. */
  span: [number, number];
  share: (value: number) => number;
  onPoint: (value: number | undefined) => void;
  onPick: (value: number) => void;
}

/** The first and last stops can be reached from this far outside the plot. */
const REACH = 10;

const STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  Home: -Infinity,
  End: Infinity,
};

export function Picker({ label, stops, value, text, span: [left, right], share, onPoint, onPick }: Props) {
  const width = right - left + 2 * REACH;
  const nearest = ({ clientX, currentTarget }: PointerEvent) => {
    const box = currentTarget.getBoundingClientRect();
    const at = (((clientX - box.left) / box.width) * width - REACH) / (right - left);
    return least(stops, (stop) => Math.abs(share(stop) - at)) ?? value;
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = STEPS[event.key];
    if (event.key === "Enter") onPick(value);
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    onPoint(stops[clamp(stops.findIndex((stop) => stop >= value) + step, 0, stops.length - 1)]);
  };
  return (
    <div
      className="scrubber"
      role="slider"
      tabIndex={0}
      aria-label={`${label}. Enter applies it.`}
      aria-valuemin={stops[0]}
      aria-valuemax={stops.at(-1)}
      aria-valuenow={value}
      aria-valuetext={text}
      style={{ left: rem(left - REACH), width: rem(width) }}
      onPointerDown={(event) => event.button === 0 && event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={(event) => onPoint(nearest(event))}
      onPointerUp={(event) =>
        event.currentTarget.hasPointerCapture(event.pointerId) && onPick(nearest(event))
      }
      onPointerLeave={() => onPoint(undefined)}
      onBlur={() => onPoint(undefined)}
      onKeyDown={onKeyDown}
    />
  );
}
