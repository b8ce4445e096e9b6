// A lab's settings in force. A run lists them period by period.

import { useClock } from "./clock";
import { ownPart, type Run } from "./run";
import type { Lane } from "./session";

export function setupReaders<Setup extends { from_s: number }>(setupsOf: (run: Run) => Setup[]) {
  const setupAt = ({ run }: Lane, time: number) =>
    ownPart(setupsOf(run).findLast(({ from_s }) => from_s <= time));
  // biome-ignore lint/correctness/noComponentHookFactories: each lab makes its hook once, as it loads
  const useSetup = (lane: Lane, atPlayhead = true) =>
    useClock(({ time }) => setupAt(lane, atPlayhead ? time : 0));
  return { setupAt, useSetup };
}
