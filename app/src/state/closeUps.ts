// Close-ups for the runs on stage. Each follows the playhead at its own pace, one request at a time.
import { create } from "zustand";
import { slice } from "../engine/client";
import type { CloseUp, LabMoments, Span } from "../engine/generated";
import { clock, rest, useClock } from "./clock";
import { engine } from "./engine";
import type { Run } from "./run";
import { isCancellation, report } from "./session";

/** Each close-up repaints its pane, so more panes wait longer between them. */
const pauseMs = () => Math.max(200, 85 * Object.keys(useCloseUps.getState()).length);

export interface Detail extends CloseUp, LabMoments {
  /** The time that was asked for. */
  asked: number;
  read: (span: Span) => Float32Array;
}

/** By run id. */
export const useCloseUps = create<Record<string, Detail>>(() => ({}));

export const useCloseUp = (run: Run): Detail | undefined => useCloseUps((details) => details[run.id]);

export async function fetchCloseUp(run: Run, time: number, signal: AbortSignal): Promise<Detail> {
  const asked = Math.min(time, run.result.duration_s);
  const { close_up, floats } = await engine.request(
    { kind: "close_up", run: run.id, time_s: asked },
    { signal },
  );
  return { ...close_up, asked, read: (span) => slice(floats, span) };
}

async function follow(run: Run, delayMs: number, signal: AbortSignal): Promise<void> {
  await rest(delayMs);
  while (!signal.aborted) {
    const pause = rest(pauseMs());
    if (useCloseUps.getState()[run.id]?.asked !== Math.min(clock.now(), run.result.duration_s)) {
      const detail = await fetchCloseUp(run, clock.now(), signal);
      if (!signal.aborted) useCloseUps.setState({ [run.id]: detail });
    }
    await pause;
  }
}

let following = new AbortController();

/** Follows these runs from now on, starting from the close-ups given. */
export function followCloseUps(first: Map<Run, Detail>): void {
  following.abort();
  following = new AbortController();
  useCloseUps.setState(Object.fromEntries([...first].map(([run, detail]) => [run.id, detail])), true);
  [...first.keys()].forEach((run, i) => {
    // Staggered, so that the panes repaint in different frames.
    follow(run, (i * pauseMs()) / first.size, following.signal).catch((error) => {
      if (!isCancellation(error)) report("Threads and pages stopped following the playhead")(error);
    });
  });
}

/**
 * Calls `repaint` when there is something new to show of a run. While playing, that is when its close-up
 * arrives, or at the clock's beat if the engine is too busy to send one.
 */
export function followBeat(run: Run, repaint: () => void): () => void {
  let lastMs = performance.now();
  const beat = () => {
    lastMs = performance.now();
    repaint();
  };
  const end = run.result.duration_s;
  const stops = [
    useCloseUps.subscribe((now, before) => now[run.id] && now[run.id] !== before[run.id] && beat()),
    useClock.subscribe((now, before) => {
      const moved = Math.min(now.time, end) !== Math.min(before.time, end);
      const isDue = moved && (!now.playing || performance.now() - lastMs > 1.5 * pauseMs());
      // A pause may follow a jump at once, before the next beat.
      if (isDue || (before.playing && !now.playing)) beat();
    }),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}
