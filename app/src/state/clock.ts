// The one playhead. It lives outside React: canvases follow every frame, text follows a slower beat.
import { create } from "zustand";
import { playOn, stopAfter } from "./stops";

const TEXT_BEAT_MS = 160;
const STEPS_PER_RUN = 200;
/** A run shorter than this is slowed so that it plays for this long. */
const SHORTEST_PLAY_S = 10;
const LONGEST_PLAY_S = 120;
export const STOPS_PER_S = 0.5;

/** What React sees of the clock. `time` lags the true time by at most one beat. */
export const useClock = create(() => ({
  time: 0,
  duration: 0,
  playing: false,
  /** The speed is `naturalSpeed(duration)` doubled this many times. */
  doublings: 0,
  /** If there are any, the run is played and stepped from one to the next. They include both its ends. */
  stops: [] as number[],
}));

export const SPEED_DOUBLINGS = { min: -6, max: 4 };

export function naturalSpeed(duration: number): number {
  if (duration <= 0) return 1;
  if (duration < SHORTEST_PLAY_S) return 1 / Number(Math.round(SHORTEST_PLAY_S / duration).toPrecision(2));
  return duration > 2 * LONGEST_PLAY_S ? Math.round(duration / LONGEST_PLAY_S) : 1;
}

/** Waits on the wall's clock, not the run's. */
export const rest = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

const listeners = new Set<(time: number) => void>();
let time = 0;
let frame = 0;
let lastFrameMs: number | null = null;
let lastBeatMs = 0;

function moveTo(next: number): void {
  time = Math.max(0, Math.min(useClock.getState().duration, next));
  for (const listener of listeners) listener(time);
}

function tick(nowMs: number): void {
  const { duration, doublings, stops } = useClock.getState();
  // A hidden tab gets no frames; it resumes where it was instead of leaping ahead.
  const elapsed = Math.min(0.25, (nowMs - (lastFrameMs ?? nowMs)) / 1000);
  lastFrameMs = nowMs;
  const played = elapsed * 2 ** doublings;
  moveTo(
    stops.length > 0 ? playOn(stops, time, played * STOPS_PER_S) : time + played * naturalSpeed(duration),
  );
  if (time >= duration) {
    clock.pause();
    return;
  }
  frame = requestAnimationFrame(tick);
  if (nowMs - lastBeatMs < TEXT_BEAT_MS) return;
  lastBeatMs = nowMs;
  useClock.setState({ time });
}

export const clock = {
  now: () => time,

  /** Calls `listener` now and whenever the time changes, until the returned function is called. */
  follow(listener: (time: number) => void): () => void {
    listeners.add(listener);
    listener(time);
    return () => void listeners.delete(listener);
  },

  play(): void {
    const { playing, duration } = useClock.getState();
    if (playing || duration <= 0) return;
    if (time >= duration) moveTo(0);
    lastFrameMs = null;
    frame = requestAnimationFrame(tick);
    useClock.setState({ playing: true, time });
  },

  pause(): void {
    cancelAnimationFrame(frame);
    useClock.setState({ playing: false, time });
  },

  toggle: (): void => (useClock.getState().playing ? clock.pause() : clock.play()),

  seek(to: number): void {
    moveTo(to);
    useClock.setState({ time });
  },

  /** Pauses at `to`, to look at something that happened there. */
  visit(to: number): void {
    clock.pause();
    clock.seek(to);
  },

  step(steps: number): void {
    const { duration, stops } = useClock.getState();
    const stride = 10 ** Math.floor(Math.log10(duration / STEPS_PER_RUN || 1));
    clock.visit(
      stops.length > 0 ? stopAfter(stops, time, steps) : (Math.round(time / stride) + steps) * stride,
    );
  },

  setDuration(duration: number): void {
    useClock.setState({ duration, stops: [] });
    clock.seek(time);
  },

  setStops(moments: number[]): void {
    const all = moments.length > 0 ? [0, ...moments, useClock.getState().duration] : [];
    useClock.setState({ stops: [...new Set(all)].sort((a, b) => a - b) });
  },

  setDoublings(doublings: number): void {
    useClock.setState({ doublings: Math.max(SPEED_DOUBLINGS.min, Math.min(SPEED_DOUBLINGS.max, doublings)) });
  },
};
