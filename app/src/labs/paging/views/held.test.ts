import { expect, it, vi } from "vitest";
import { useClock } from "../../../state/clock";
import { type Detail, useCloseUps } from "../../../state/closeUps";
import { useHeldCloseUps } from "./held";

function arrive(asked: number): number | undefined {
  useClock.setState({ time: asked });
  useCloseUps.setState({ run: { asked } as Detail });
  return useHeldCloseUps.getState().run?.asked;
}

it("holds a close-up while playing, but not after a step back or a pause", () => {
  vi.useFakeTimers();
  useClock.setState({ playing: true });
  expect([arrive(1), arrive(2)]).toEqual([1, 1]);
  vi.advanceTimersByTime(2000);
  expect([arrive(3), arrive(4), arrive(0), arrive(5)]).toEqual([3, 3, 0, 0]);
  useClock.setState({ playing: false });
  expect(useHeldCloseUps.getState().run?.asked).toBe(5);
  vi.useRealTimers();
});
