// Studies by run. One is worked on only while a pane shows it, and kept once it is done.
import { useState } from "react";
import { create } from "zustand";
import { problemOf } from "../engine/client";
import type { Study, StudyKind } from "../engine/generated";
import { engine } from "./engine";
import type { Lane, Picture } from "./session";
import { useTask } from "./useTask";

export type StudyOf<K extends StudyKind> = Extract<Study, { kind: K }>;

const MOST_KEPT = 64;

/** Oldest first. */
const useKept = create<Record<string, Study>>(() => ({}));

/** Names what a study depends on. That is its whole run, unless the study ignores a part of it. */
type Subject = (lane: Lane, picture: Picture) => string;

const wholeRun: Subject = ({ run }) => run.id;

/** Looks up a pane's study, without starting it. */
export function useFinished<K extends StudyKind>(kind: K, picture: Picture, subject: Subject) {
  const kept = useKept() as Record<string, StudyOf<K>>;
  return (lane: Lane) => kept[`${kind} ${subject(lane, picture)}`];
}

function keep(key: string, study: Study): void {
  useKept.setState(
    (kept) => Object.fromEntries([...Object.entries(kept).slice(1 - MOST_KEPT), [key, study]]),
    true,
  );
}

export interface Studying<K extends StudyKind> {
  /** While `busy`, that of the pane's run before, so that a change does not blank the chart. */
  study: StudyOf<K> | undefined;
  /** Those of all panes, for a common scale. */
  all: StudyOf<K>[];
  busy: boolean;
  progress: number;
  problem: string | undefined;
  retry: () => void;
}

export function useStudy<K extends StudyKind>(
  kind: K,
  picture: Picture,
  lane: Lane,
  subject = wholeRun,
): Studying<K> {
  const finished = useFinished(kind, picture, subject);
  const [key, run] = [`${kind} ${subject(lane, picture)}`, lane.run.id];
  const done = finished(lane);
  const [last, setLast] = useState(done);
  const [progress, setProgress] = useState(0);
  const [failure, setFailure] = useState<{ key: string; message: string }>();
  const problem = failure?.key === key ? failure.message : undefined;
  const busy = !done && problem === undefined;
  if (done && done !== last) setLast(done);

  useTask(busy ? `${key} ${run}` : null, (signal) => {
    setProgress(0);
    engine.request({ kind: "study", run, study: kind }, { signal, onProgress: setProgress }).then(
      ({ study }) => keep(key, study),
      (error) => signal.aborted || setFailure({ key, message: problemOf(error).message }),
    );
  });

  const study = done ?? last;
  const all = picture.lanes.flatMap((each) => (each === lane ? study : finished(each)) ?? []);
  return { study, all, busy, progress, problem, retry: () => setFailure(undefined) };
}
