// What is on screen, and what the app is busy with or has to say.
import { create } from "zustand";
import { problemOf } from "../engine/client";
import type {
  Catalog,
  Comparison,
  LabEntry,
  MachineView,
  Problem,
  ScenarioView,
  VariantView,
} from "../engine/generated";
import type { Run } from "./run";

/** A variant on stage. */
export interface Lane {
  index: number;
  variant: VariantView;
  run: Run;
  ghost: Run | null;
}

/** A scenario with its runs. It is replaced whole, so the screen never mixes two scenarios. */
export interface Picture {
  text: string;
  scenario: ScenarioView;
  /** The catalog's entry for the scenario's lab. */
  entry: LabEntry;
  /** The first is the baseline. */
  lanes: Lane[];
  /** A recording of page faults, not of accesses. */
  faults: boolean;
}

/** Of a scenario or a scene that is on a NUMA machine. */
export function machineOf({ machine }: Pick<ScenarioView, "machine">): MachineView {
  if (!machine) throw new Error("This lab has no NUMA machine.");
  return machine;
}

export interface Sample {
  file: string;
  title: string;
  summary: string;
  method: string;
  /** The lab that offers it; unset for the first. */
  lab?: string;
  /** Other labs that offer it. */
  also?: string[];
  /** What to look for in the explorer, which offers only the samples that have one. */
  story?: string;
  simulated?: boolean;
  /** The built-in machine that its story is about, if the file names none. */
  machine?: string;
  /** The sample that was recorded after a change. */
  later?: string;
  /** The source of the recorded program. */
  source?: string;
}

export interface Task {
  label: string;
  progress: number;
  cancel?: () => void;
  /** Only the table of all variants waits for it. */
  forTable?: boolean;
}

export type Notice =
  | { kind: "problem"; title: string; problem: Problem }
  | { kind: "news"; title: string; lines: string[] }
  /** `namesake` is the scenario on a file that was offered, which has that name but other contents. */
  | { kind: "needs_trace"; name: string; text: string; namesake?: string };

interface Session {
  catalog: Catalog | null;
  samples: Sample[];
  picture: Picture | null;
  headline: { headline: string; reason: string } | null;
  /** Comes after the picture, since it needs the variants off stage too. */
  comparison: { text: string; result: Comparison; runs: Map<number, Run> } | null;
  reading: Task | null;
  computing: Task | null;
  notice: Notice | null;
}

export const useSession = create<Session>(() => ({
  catalog: null,
  samples: [],
  picture: null,
  headline: null,
  comparison: null,
  reading: null,
  computing: null,
  notice: null,
}));

export const isCancellation = (error: unknown) => error instanceof Error && error.name === "AbortError";

/** A rejection handler that tells the user, unless the work was cancelled. */
export const report = (title: string) => (error: unknown) => {
  if (!isCancellation(error))
    useSession.setState({ notice: { kind: "problem", title, problem: problemOf(error) } });
};

export function periodAt({ policies }: VariantView, time: number) {
  return (
    policies.findLast((period) => period.from_s <= time) ?? (policies[0] as VariantView["policies"][number])
  );
}

export const focusedLane = ({ lanes }: Picture, focus: number | undefined) =>
  lanes.find((lane) => lane.index === focus) ?? ((lanes[1] ?? lanes[0]) as Lane);
