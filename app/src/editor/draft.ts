// Text that has been typed but not applied. It outlives the drawer and a reload, so it is never lost.

import { problemOf } from "../engine/client";
import type { Problem } from "../engine/generated";
import { plainProblem } from "../engine/transport";
import { engine } from "../state/engine";
import { keptInTab } from "../state/stored";

interface Draft {
  text: string | null;
  /** The scenario that was on screen when the typing began. */
  base: string;
  /** From the latest check; it may lag the text by a keystroke or two. */
  problem: Problem | null;
}

const NO_DRAFT: Draft = { text: null, base: "", problem: null };
const PAUSE_MS = 350;

export const useDraft = keptInTab<Draft>("numalab-draft", NO_DRAFT);

let timer: ReturnType<typeof setTimeout> | undefined;

/** Records the text and, after a pause in the typing, applies it if the engine accepts it. */
export function typeDraft(text: string, onScreen: string, apply: (text: string) => void): void {
  useDraft.setState((draft) => ({ text, base: draft.text === null ? onScreen : draft.base }));
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const problem = await check(text);
    if (useDraft.getState().text !== text) return;
    useDraft.setState(problem ? { problem } : NO_DRAFT);
    if (!problem) apply(text);
  }, PAUSE_MS);
}

export function discardDraft(): void {
  clearTimeout(timer);
  useDraft.setState(NO_DRAFT);
}

async function check(text: string): Promise<Problem | null> {
  try {
    const { outcome } = await engine.request({ kind: "load", text });
    if (outcome.status === "ready") return null;
    return plainProblem(
      `this replays \`${outcome.name}\` with the hash \`${outcome.hash}\`, which is not open`,
      "Open that file first.",
    );
  } catch (error) {
    return problemOf(error);
  }
}
