// Close-ups that stand still long enough to be read. All panes change together, so they can share a scale.
import { create } from "zustand";
import { useClock } from "../../../state/clock";
import { type Detail, useCloseUps } from "../../../state/closeUps";

const HOLD_MS = 1500;

/** By run id. */
export const useHeldCloseUps = create<Record<string, Detail>>(() => useCloseUps.getState());

let takenMs = 0;

function refresh(): void {
  const [latest, held] = [useCloseUps.getState(), useHeldCloseUps.getState()];
  const { playing, stops, time } = useClock.getState();
  const racing = playing && stops.length === 0;
  const stillValid = Object.keys(latest).every((run) => (held[run]?.asked ?? Infinity) <= time);
  if (racing && stillValid && performance.now() - takenMs < HOLD_MS) return;
  takenMs = performance.now();
  useHeldCloseUps.setState(latest, true);
}

useCloseUps.subscribe(refresh);
useClock.subscribe((now, before) => now.playing !== before.playing && refresh());
