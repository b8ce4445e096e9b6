// From runs to the curves of the timeline.
import { mean, range } from "d3";
import type { RunEvent } from "../engine/generated";
import type { Run } from "../state/run";
import type { Picture } from "../state/session";

/** Hue belongs to nodes, so variants are told apart by their dashes, in the order of the panes. */
export const DASHES = ["7 4", "none", "12 4 2 4", "2 3"];

const MOST_POINTS = 400;

export interface Curve {
  key: string;
  label: string;
  /** For when the label does not fit. */
  brief?: string;
  dash: string;
  ghost: boolean;
  /** Time and value; NaN breaks the line. */
  points: [number, number][];
  events: RunEvent[];
}

export const dashOf = (position: number, laneCount: number) =>
  laneCount === 1 ? "none" : (DASHES[position] ?? "none");

function sample(run: Run, metric: string, from: number): [number, number][] {
  const { count, frame_s } = run.result.frames;
  const series = run.metric(metric);
  const stride = Math.ceil(count / MOST_POINTS) || 1;
  const points = range(run.frameAt(from), count, stride).map((first): [number, number] => [
    first * frame_s,
    mean(range(first, Math.min(count, first + stride)), series) ?? Number.NaN,
  ]);
  return [...points, [run.result.duration_s, points.at(-1)?.[1] ?? Number.NaN]];
}

/** "RAID 5, server 1 fails" without "Server 1 fails". */
const without = (label: string, change: string) =>
  label
    .split(", ")
    .filter((part) => part.toLowerCase() !== change.toLowerCase())
    .join(", ") || label;

export function curvesOf({ lanes }: Picture, metric: string): Curve[] {
  return lanes.flatMap(({ index, variant, run, ghost }, position) => {
    const dash = dashOf(position, lanes.length);
    const points = sample(run, metric, 0);
    const remark = run.result.failure ? ": stopped" : run.has(metric) ? "" : ": unknown";
    const label = variant.label + remark;
    const curve = {
      key: `${index}`,
      label,
      dash,
      ghost: false,
      points,
      events: run.result.events,
    };
    if (!ghost || !variant.ghost) return [curve];
    const { from_s, change } = variant.ghost;
    const old = sample(ghost, metric, from_s);
    // The variant's own label may tell of the very change that this run lacks.
    const before = variant.policies.findLast((period) => period.from_s < from_s);
    const name = before && variant.policies.length > 1 ? before.label : without(variant.label, change);
    const names = { label: `${name}, without this change`, brief: "without this change" };
    return [{ key: `${index} old`, ...names, dash, ghost: true, points: old, events: [] }, curve];
  });
}

export const lastKnown = ({ points }: Curve, time = Number.POSITIVE_INFINITY) =>
  points.findLast(([at, value]) => at <= time && !Number.isNaN(value));

const isGap = (point?: [number, number]) => point === undefined || Number.isNaN(point[1]);

/** Known values with no known neighbour, which a line would not show. */
export const lonePoints = ({ points }: Curve) =>
  points.filter((point, i) => !isGap(point) && isGap(points[i - 1]) && isGap(points[i + 1]));
