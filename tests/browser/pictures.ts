// Compares an exported picture with the screen.
import { PNG } from "pngjs";

/** In red, green or blue, of 255. */
const LEAST_VISIBLE_DIFFERENCE = 60;
/** The browser snaps boxes to whole pixels, and a drawing does not. */
const REACH_PX = 2;

/** The pixels of `a` that are lighter or darker than all that lies near them in `b`. A smoothed edge is neither. */
function strays(a: PNG, b: PNG): number {
  function isStray(at: number): boolean {
    if (Math.abs(a.data[at] - b.data[at]) < LEAST_VISIBLE_DIFFERENCE) return false;
    let [least, most] = [255, 0];
    for (let dy = -REACH_PX; dy <= REACH_PX; dy++) {
      for (let dx = -REACH_PX; dx <= REACH_PX; dx++) {
        const near = b.data[at + 4 * (dy * b.width + dx)];
        [least, most] = [Math.min(least, near), Math.max(most, near)];
      }
    }
    return Math.max(least - a.data[at], a.data[at] - most) >= LEAST_VISIBLE_DIFFERENCE;
  }
  let count = 0;
  for (let y = REACH_PX; y < a.height - REACH_PX; y++) {
    for (let x = REACH_PX; x < a.width - REACH_PX; x++) {
      const at = 4 * (y * a.width + x);
      count += Number(isStray(at) || isStray(at + 1) || isStray(at + 2));
    }
  }
  return count;
}

/** How many pixels only one of two PNG files of one size has. */
export function differingPixels(first: Buffer, second: Buffer): number {
  const [a, b] = [PNG.sync.read(first), PNG.sync.read(second)];
  return strays(a, b) + strays(b, a);
}
