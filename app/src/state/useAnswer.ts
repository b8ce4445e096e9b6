// The engine's answers, as React state.
import { useState } from "react";
import { type Answer, problemOf } from "../engine/client";
import type { Request } from "../engine/generated";
import { engine } from "./engine";
import { useTask } from "./useTask";

export interface Asking<K extends Request["kind"]> {
  answer: Answer<K> | undefined;
  progress: number;
  /** Why no answer will come. */
  halted: string | undefined;
  stop: () => void;
  goOn: () => void;
}

/** The engine keeps what it has worked out, so asking again goes on from there. */
export function useAnswer<R extends Request>(request: R): Asking<R["kind"]> {
  const key = JSON.stringify(request);
  const [state, setState] = useState<{ key: string; answer?: Answer<R["kind"]>; halted?: string }>();
  const [progress, setProgress] = useState(0);
  const current = state?.key === key ? state : undefined;

  useTask(current ? null : key, (signal) => {
    setProgress(0);
    engine.request(request, { signal, onProgress: setProgress }).then(
      (answer) => setState({ key, answer }),
      (error) => signal.aborted || setState({ key, halted: problemOf(error).message }),
    );
  });
  return {
    answer: current?.answer,
    progress,
    halted: current?.halted,
    stop: () => setState({ key, halted: "Stopped." }),
    goOn: () => setState(undefined),
  };
}
