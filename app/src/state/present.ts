// From a checked scenario to the screen: variants on stage first, then the rest and the comparison.
import type { ComparisonRow, ScenarioView } from "../engine/generated";
import { labEntry } from "./catalog";
import { clock, useClock } from "./clock";
import { type Detail, fetchCloseUp, followCloseUps } from "./closeUps";
import { engine } from "./engine";
import type { Run } from "./run";
import { fetchRun } from "./runCache";
import { type Lane, type Picture, report, useSession } from "./session";
import { useView } from "./view";

/** Where the playhead goes when a picture arrives. */
export interface Cue {
  time: number;
  playing: boolean;
}

export const FROM_THE_TOP: Cue = { time: 0, playing: true };
export const AT_THE_END: Cue = { time: Infinity, playing: false };

interface Presentation {
  text: string;
  scenario: ScenarioView;
  cue?: Cue;
  /** Called if the runs fail, or the user gives up on them. */
  onAbandon: () => void;
}

/** Of a lab: whether it has controls of its own in the dock for this picture. */
type HasControls = (picture: Picture) => boolean;

let latest = new AbortController();
let prepareLab =
  async (_id: string): Promise<HasControls> =>
  () =>
    false;
/** The latest picture's lab and controls. It outlasts the picture, which a visit to the explorer withdraws. */
let lastShown: { lab: string; hasControls: boolean } | undefined;

/** `prepare` fetches a lab's code, so that no picture arrives before it. */
export function prepareLabsWith(prepare: typeof prepareLab): void {
  prepareLab = prepare;
}

/** A view or a tab that was chosen for other work would hide how this work is meant to be seen and driven. */
function forgetChoices(lab: string, hasControls: boolean, continues: boolean): void {
  if (!lastShown) return;
  if (lastShown.lab !== lab) useView.setState({ view: undefined, metric: undefined, dock: undefined });
  else if (hasControls && !(continues && lastShown.hasControls)) useView.setState({ dock: undefined });
}

const sameWork = (a: ScenarioView, b: ScenarioView) =>
  a.lab === b.lab && a.title === b.title && a.trace?.hash === b.trace?.hash;

/** A selection holds for as long as this stays the same. */
const hardwareOf = ({ machine, diagram }: ScenarioView) => machine?.name ?? diagram.nodes;

async function computeLanes(
  scenario: ScenarioView,
  signal: AbortSignal,
  onProgress: (share: number) => void,
) {
  const lanes: Lane[] = [];
  for (const index of scenario.shown) {
    const variant = scenario.variants[index];
    if (!variant) continue;
    const options = {
      signal,
      onProgress: (share: number) => onProgress((lanes.length + share) / scenario.shown.length),
    };
    const run = await fetchRun(variant.run, scenario.diagram, options);
    const ghost = variant.ghost && (await fetchRun(variant.ghost.run, scenario.diagram, options));
    lanes.push({ index, variant, run, ghost });
  }
  return lanes;
}

/** A run that is followed step by step and rests at its end stays there, so that redo shows its step. */
function restingAtEnd(): Cue | undefined {
  const { playing, stops, time, duration } = useClock.getState();
  return !playing && stops.length > 0 && time >= duration ? AT_THE_END : undefined;
}

async function show(
  picture: Picture,
  hasControls: boolean,
  given: Cue | undefined,
  signal: AbortSignal,
): Promise<void> {
  const before = useSession.getState().picture?.scenario;
  const continues = before !== undefined && sameWork(before, picture.scenario);
  const cue = given ?? (continues ? restingAtEnd() : FROM_THE_TOP);
  const headline = await engine.request({ kind: "headline", text: picture.text }, { signal });
  const details = new Map<Run, Detail>();
  for (const { run } of picture.lanes)
    details.set(run, await fetchCloseUp(run, cue?.time ?? clock.now(), signal));
  signal.throwIfAborted();

  if (before && !(continues && hardwareOf(before) === hardwareOf(picture.scenario)) && !given) {
    useView.setState({ selection: undefined, focus: undefined });
  }
  if (!given) forgetChoices(picture.scenario.lab, hasControls, continues);
  lastShown = { lab: picture.scenario.lab, hasControls };
  followCloseUps(details);
  useSession.setState(continues ? { picture, headline } : { picture, headline, comparison: null });
  const runs = picture.lanes.flatMap(({ run, ghost }) => (ghost ? [run, ghost] : [run]));
  const duration = Math.max(...runs.map((run) => run.result.duration_s));
  // A playhead beyond the end of the new runs would stop them before they were seen.
  const overrun = useClock.getState().playing && clock.now() >= duration;
  clock.setDuration(duration);
  if (!continues) clock.setDoublings(0);
  if (cue || overrun) clock.seek(cue?.time ?? 0);
  if (cue?.playing) clock.play();
  else if (cue) clock.pause();
}

/** The rows of the variants that are done. It belongs to no text, so it counts as out of date. */
function soFar({ variants }: ScenarioView, runs: Map<number, Run>) {
  const rows = [...runs].map(([variant, { result }]): ComparisonRow => {
    const { metrics, failure } = result;
    return {
      variant,
      ghost: false,
      label: variants[variant]?.label ?? "",
      metrics,
      failure,
      speedup: null,
      bytes_per_node: [],
    };
  });
  return { text: "", runs, result: { headline: "", reason: "", facts: [], rows } };
}

async function compare(
  { text, scenario }: Picture,
  signal: AbortSignal,
  onProgress: (share: number) => void,
) {
  const runs = new Map<number, Run>();
  for (const [index, variant] of scenario.variants.entries()) {
    const options = {
      signal,
      onProgress: (share: number) => onProgress((index + share) / scenario.variants.length),
    };
    runs.set(index, await fetchRun(variant.run, scenario.diagram, options));
    signal.throwIfAborted();
    // A whole table of the same work serves better meanwhile than a part of the new one.
    if (!useSession.getState().comparison?.text)
      useSession.setState({ comparison: soFar(scenario, new Map(runs)) });
  }
  const { comparison } = await engine.request({ kind: "compare", text }, { signal });
  signal.throwIfAborted();
  useSession.setState({ comparison: { text, result: comparison, runs } });
}

/** Takes the picture off the screen, so that another page can have the playhead and the engine. */
export function withdraw(): void {
  latest.abort();
  followCloseUps(new Map());
  if (useSession.getState().picture) clock.pause();
  useSession.setState({ picture: null, headline: null, comparison: null });
}

/** The old picture stays until the new one is whole. A later call supersedes this one. */
export async function present({ text, scenario, cue, onAbandon }: Presentation): Promise<void> {
  latest.abort();
  const controller = new AbortController();
  latest = controller;
  const { signal } = controller;
  const announce =
    (label: string, { afterCancel, forTable }: { afterCancel?: () => void; forTable?: boolean }) =>
    (progress: number) => {
      const cancel = () => {
        controller.abort();
        afterCancel?.();
      };
      if (!signal.aborted) useSession.setState({ computing: { label, progress, cancel, forTable } });
    };
  try {
    const [lanes, hasControls] = await Promise.all([
      computeLanes(scenario, signal, announce("Computing the runs", { afterCancel: onAbandon })),
      prepareLab(scenario.lab),
    ]);
    const picture = {
      text,
      scenario,
      entry: labEntry(scenario.lab),
      lanes,
      faults: scenario.trace?.faults ?? false,
    };
    await show(picture, hasControls(picture), cue, signal);
    await compare(picture, signal, announce("Comparing all variants", { forTable: true }));
  } catch (error) {
    if (signal.aborted) return;
    report("The scenario could not be run")(error);
    onAbandon();
  } finally {
    if (latest === controller) useSession.setState({ computing: null });
  }
}
