import { useState } from "react";
import { type Answer, problemOf } from "../engine/client";
import type { ClassRequest, Problem } from "../engine/generated";
import { engine } from "../state/engine";
import { isCancellation } from "../state/session";
import { useTask } from "../state/useTask";

interface Replied<K extends ClassRequest["kind"]> {
  answer?: Answer<K>;
  problem?: Problem;
  /** The answer is to an earlier request. */
  stale: boolean;
}

/** The engine's latest answer, which stays until the next has come. Null asks nothing. */
export function useReply<R extends ClassRequest>(request: R | null): Replied<R["kind"]> {
  const key = JSON.stringify(request);
  const [latest, setLatest] = useState<Omit<Replied<R["kind"]>, "stale"> & { key?: string }>({});
  useTask(key, (signal) => {
    if (!request) return;
    engine.request(request, { signal }).then(
      (answer) => setLatest({ key, answer }),
      (error) => isCancellation(error) || setLatest({ key, problem: problemOf(error) }),
    );
  });
  return { ...latest, stale: latest.key !== key };
}
