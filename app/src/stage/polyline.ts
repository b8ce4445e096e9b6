// Plane geometry for links.
import { clamp, type Point, type Rect } from "../ui/canvas";

export type Polyline = Point[];

const between = (a: Point, b: Point, share: number): Point => ({
  x: a.x + (b.x - a.x) * share,
  y: a.y + (b.y - a.y) * share,
});
const distance = (a: Point, b: Point) => Math.hypot(b.x - a.x, b.y - a.y);

export const segments = (line: Polyline) => line.slice(1).map((end, i) => [line[i] as Point, end] as const);
export const lengthOf = (line: Polyline) => segments(line).reduce((sum, [a, b]) => sum + distance(a, b), 0);

/** The shares of the way from `a` to `b` at which the segment enters and leaves the box. */
function passage(a: Point, b: Point, box: Rect): [number, number] {
  let [enter, leave] = [0, 1];
  for (const [start, step, low, high] of [
    [a.x, b.x - a.x, box.x, box.x + box.w],
    [a.y, b.y - a.y, box.y, box.y + box.h],
  ] as const) {
    if (Math.abs(step) < 1e-9) {
      if (start <= low || start >= high) return [1, 0];
      continue;
    }
    const [first, second] = [(low - start) / step, (high - start) / step];
    enter = Math.max(enter, Math.min(first, second));
    leave = Math.min(leave, Math.max(first, second));
  }
  return [enter, leave];
}

export function crosses(a: Point, b: Point, box: Rect): boolean {
  const [enter, leave] = passage(a, b, box);
  return enter < leave;
}

/** The part of a line that lies outside the boxes in which it starts and ends. */
export function trim(line: Polyline, start: Rect, end: Rect): Polyline {
  const exit = (inside: Point, toward: Point, box: Rect) =>
    between(inside, toward, passage(inside, toward, box)[1]);
  const [first, second, last, beforeLast] = [line[0], line[1], line.at(-1), line.at(-2)] as [
    Point,
    Point,
    Point,
    Point,
  ];
  return [exit(first, second, start), ...line.slice(1, -1), exit(last, beforeLast, end)];
}

/** The line moved to its right by `by`, so that the two directions of a link run side by side. */
export function keepRight(line: Polyline, by: number): Polyline {
  const normals = segments(line).map(([a, b]) => {
    const length = distance(a, b) || 1;
    return { x: (a.y - b.y) / length, y: (b.x - a.x) / length };
  });
  return line.map((point, i) => {
    const before = (normals[i - 1] ?? normals[i]) as Point;
    const after = normals[i] ?? before;
    const mitre = by / Math.max(0.5, 1 + before.x * after.x + before.y * after.y);
    return { x: point.x + (before.x + after.x) * mitre, y: point.y + (before.y + after.y) * mitre };
  });
}

/** The point `travelled` along the line, and the heading there. */
export function along(line: Polyline, travelled: number): Point & { angle: number } {
  let rest = travelled;
  for (let i = 1; ; i++) {
    const [a, b] = [line[i - 1] as Point, line[i] as Point];
    const length = distance(a, b);
    if (rest <= length || i === line.length - 1) {
      return { ...between(a, b, rest / (length || 1)), angle: Math.atan2(b.y - a.y, b.x - a.x) };
    }
    rest -= length;
  }
}

export function distanceTo(line: Polyline, point: Point): number {
  const toSegment = ([a, b]: readonly [Point, Point]) => {
    const share =
      ((point.x - a.x) * (b.x - a.x) + (point.y - a.y) * (b.y - a.y)) / (distance(a, b) ** 2 || 1);
    return distance(point, between(a, b, clamp(share, 0, 1)));
  };
  return Math.min(...segments(line).map(toSegment));
}
