// How far this browser's user has come in each lesson.
import { strToU8 } from "fflate";
import { create } from "zustand";
import type { OpenLesson } from "../state/classroom";
import { checksum } from "../state/link";
import { readStored, sharedByTabs } from "../state/stored";
import { useTheme } from "../theme/theme";

const KEY = "progress.1";

/** The words of a choice; or that a result was revealed unasked, or a goal met. */
export type Outcome = { chose: string } | "revealed" | "met";

export interface Progress {
  step: number;
  finished: boolean;
  /** By the step's title, so that a teacher can add steps. */
  outcomes: Record<string, Outcome>;
  /** What the student has made of each goal's scene, by the scene's checksum. */
  attempts?: Record<string, string | undefined>;
}

const FRESH: Progress = { step: 0, finished: false, outcomes: {}, attempts: {} };

function stored(): Record<string, Progress> {
  const isWhole = (value: Partial<Progress> | null) =>
    Number.isInteger(value?.step) && Boolean(value?.outcomes);
  return Object.fromEntries(Object.entries(readStored(KEY) ?? {}).filter(([, value]) => isWhole(value)));
}

const shared = sharedByTabs(KEY, stored);

export const useProgress = shared.useValue;

type Named = Pick<OpenLesson, "id" | "view">;

const keyOf = ({ id, view }: Named) => id ?? `file:${view.title}`;

export const progressOf = (lesson: Named, all = useProgress.getState()) => all[keyOf(lesson)] ?? FRESH;

/**
 * What has been done in front of the class. A projector shows these answers and attempts alone, so that those of a
 * rehearsal give nothing away. The rehearsal's stay stored.
 */
const useShowing = create<Record<string, Progress>>(() => ({}));

export const startShowing = () => useShowing.setState({}, true);

const onView = (lesson: Named) =>
  progressOf(lesson, (useTheme.getState().projector ? useShowing : useProgress).getState());

function amend(lesson: Named, change: (progress: Progress) => Partial<Progress>): void {
  const amended = (all: Record<string, Progress>) => {
    const progress = progressOf(lesson, all);
    return { ...all, [keyOf(lesson)]: { ...progress, ...change(progress) } };
  };
  shared.update(amended);
  useShowing.setState(amended);
}

export const advance = (lesson: Named, change: Partial<Progress>) => amend(lesson, () => change);

const sceneKey = (scene: string) => checksum(strToU8(scene));

export const attemptOn = (lesson: Named, scene: string) => onView(lesson).attempts?.[sceneKey(scene)];

export const noteAttempt = (lesson: Named, scene: string, made: string | undefined) =>
  amend(lesson, ({ attempts }) => ({ attempts: { ...attempts, [sceneKey(scene)]: made } }));

export const forget = (lesson: Named) => advance(lesson, FRESH);

const titleOf = ({ view, step }: OpenLesson) => view.steps[step]?.title ?? "";

export function outcomeOf(lesson: OpenLesson, { outcomes } = onView(lesson)): Outcome | undefined {
  return Object.hasOwn(outcomes, titleOf(lesson)) ? outcomes[titleOf(lesson)] : undefined;
}

export function useOutcome(lesson: OpenLesson): Outcome | undefined {
  const [showing, kept] = [useShowing(), useProgress()];
  return outcomeOf(lesson, progressOf(lesson, useTheme((theme) => theme.projector) ? showing : kept));
}

export const settle = (lesson: OpenLesson, outcome: Outcome) =>
  amend(lesson, ({ outcomes }) => ({ outcomes: { ...outcomes, [titleOf(lesson)]: outcome } }));
