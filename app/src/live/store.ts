// The host on the Live page, its ticks, and the moment that is shown.
import { bisector } from "d3";
import { create } from "zustand";
import type { Host, Tick } from "../engine/generated";
import type { Monitor } from "./monitor";

export type Origin =
  { kind: "monitor"; monitor: Monitor } | { kind: "recording" | "prometheus"; name: string };

interface Live {
  origin: Origin | null;
  host: Host | null;
  ticks: Tick[];
  /** Unix seconds. Null follows the newest tick. */
  cursor: number | null;
  playing: boolean;
  /** Why no ticks come. */
  trouble: string | null;
  /** While there is trouble, the seconds since the monitor last answered. */
  silentS: number;
  /** The cgroup that is marked on the stage, in place of the chosen process. */
  group: string | null;
  /** On a one-node host, threads go to a lab without their CPUs, to be dealt over a modelled machine. */
  spread: boolean;
  keepsFeeding: boolean;
  /** On a one-node host, the stage shows the chosen process on a modelled server. */
  prefersModel: boolean;
}

const EMPTY = { host: null, ticks: [], cursor: null, playing: true, trouble: null, silentS: 0, group: null };

export const useLive = create<Live>(() => ({
  ...EMPTY,
  origin: null,
  spread: true,
  keepsFeeding: false,
  prefersModel: true,
}));

export const adopt = (origin: Origin | null) => useLive.setState({ ...EMPTY, origin, keepsFeeding: false });

/** Plays ticks that are all there already. */
export function play(origin: Origin, host: Host, ticks: Tick[]): void {
  useLive.setState({ ...EMPTY, origin, host, ticks, cursor: ticks[0]?.time_s ?? null, keepsFeeding: false });
}

export const monitorOf = ({ origin }: Live) => (origin?.kind === "monitor" ? origin.monitor : undefined);

/** The time that ages are counted to: the tick's own, except that the newest tick goes on ageing without a monitor. */
export const useAgedTo = (tick: Tick) =>
  useLive(({ ticks, silentS }) => tick.time_s + (tick === ticks.at(-1) ? silentS : 0));

const byEnd = bisector((tick: Tick) => tick.time_s);

/** The first tick that ends at the cursor or after it. */
export const shownIndex = ({ ticks, cursor }: Pick<Live, "ticks" | "cursor">) =>
  Math.min(ticks.length - 1, cursor === null ? Infinity : byEnd.left(ticks, cursor));

/** Clocks and scrapes are not exact, so a hair between two ticks is no gap. */
export const isGapBefore = (tick: Tick, end: number) =>
  tick.from_s - end > (tick.time_s - tick.from_s) / 2 || tick.from_s - end > 5;

export function step(ticks: number): void {
  const live = useLive.getState();
  const [index, last] = [shownIndex(live), live.ticks.length - 1];
  const next =
    ticks > 0 && index === last ? undefined : live.ticks[Math.max(0, Math.min(last, index + ticks))];
  if (next) useLive.setState({ cursor: next.time_s });
  else if (monitorOf(live)) useLive.setState({ cursor: null, playing: true });
  else useLive.setState({ playing: false });
}

export function togglePlaying(): void {
  const live = useLive.getState();
  const isOver = !monitorOf(live) && !live.playing && shownIndex(live) === live.ticks.length - 1;
  useLive.setState({
    playing: !live.playing,
    cursor: live.ticks[isOver ? 0 : shownIndex(live)]?.time_s ?? null,
  });
}
