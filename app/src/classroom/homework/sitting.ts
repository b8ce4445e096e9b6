// Who is doing an assignment in this tab, and their practice. It outlasts Back and a reload, but not the tab,
// so the next person at this computer starts with an empty page.
import { keptInTab } from "../../state/stored";
import { BLANK, type Draft } from "./drafts";

export interface Sitting {
  tab: string;
  /** As typed. */
  student: string;
  /** Whether this id's kept answers are shown. On the way to "s17", nobody should see those of "s1". */
  isOpen: boolean;
  practice: { round: number; draft: Draft; marked: boolean };
  /** An answer file that differs from the kept answers, until the student has chosen between them. */
  offered: Draft | null;
}

export const NOBODY: Sitting = {
  tab: "own",
  student: "",
  isOpen: false,
  practice: { round: 1, draft: BLANK, marked: false },
  offered: null,
};

/** By the assignment's fingerprint. */
const useSittings = keptInTab<Record<string, Sitting>>("numalab.sitting.1", {});

export const useSitting = (fingerprint: string) => useSittings((all) => all[fingerprint] ?? NOBODY);

export function changeSitting(fingerprint: string, change: Partial<Sitting>): void {
  useSittings.setState((all) => ({ [fingerprint]: { ...(all[fingerprint] ?? NOBODY), ...change } }));
}
