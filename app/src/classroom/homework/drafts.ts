// What students have typed, kept in the browser for each assignment and student id, and the answer file made of it.
import type { Answers } from "../../engine/generated";
import { forgetStored, readStored, sharedByTabs, storedList } from "../../state/stored";

const KEY = "homework.2";
/** Version 1 held one draft for each assignment. It is read until version 2 has taken its drafts over. */
const KEY_1 = "homework.1";

export type Draft = Pick<Answers, "student" | "name" | "answers" | "reasoning">;

/** `fingerprint` is the assignment's. */
type Kept = Draft & { fingerprint: string };

export const BLANK: Draft = { student: "", name: "", answers: [], reasoning: [] };

const isWhole = (draft: Partial<Draft> | null) =>
  typeof draft?.student === "string" && Array.isArray(draft.answers) && Array.isArray(draft.reasoning);

/** As in marking, letter case and spacing do not count. */
export function isSameStudent(a: string, b: string): boolean {
  const plain = (id: string) => id.trim().replace(/\s+/g, " ").toLowerCase();
  return plain(a) === plain(b);
}

export const draftOf = (drafts: Kept[], fingerprint: string, student: string) =>
  drafts.find((draft) => draft.fingerprint === fingerprint && isSameStudent(draft.student, student));

function stored(): Kept[] {
  const drafts = storedList<Kept>(KEY, isWhole);
  const earlier = Object.entries(readStored(KEY_1) ?? {})
    .filter(([fingerprint, draft]) => isWhole(draft) && !draftOf(drafts, fingerprint, draft.student))
    .map(([fingerprint, draft]): Kept => ({ ...draft, fingerprint }));
  return [...earlier, ...drafts];
}

const shared = sharedByTabs(KEY, stored);

export const useDrafts = shared.useValue;

export const latestDraft = (fingerprint: string, student: string) =>
  draftOf(shared.latest(), fingerprint, student);

/** `change` gets the draft as it is stored now, which another tab may have added to. Null removes it. */
export function changeDraft(
  fingerprint: string,
  student: string,
  change: (draft: Draft) => Draft | null,
): void {
  const isSaved = shared.update((drafts) => {
    const before = draftOf(drafts, fingerprint, student);
    const [others, after] = [drafts.filter((draft) => draft !== before), change(before ?? BLANK)];
    return after ? [...others, { ...after, student, fingerprint }] : others;
  });
  if (isSaved) forgetStored(KEY_1);
}

export const answeredIn = ({ answers }: Draft) => answers.flat().filter((typed) => typed.trim()).length;

/** Whether `next` lacks or changes anything that was typed in `draft`. */
export function wouldLose(draft: Draft, next: Draft): boolean {
  const differ = (typed: string[], others: string[] = []) =>
    typed.some((text, at) => text.trim() && text !== others[at]);
  return (
    differ(draft.reasoning, next.reasoning) ||
    draft.answers.some((typed, at) => differ(typed, next.answers[at]))
  );
}

/** The student comes early, so that a file which is cut off still says whose it is. */
export const answersOf = ({ student, name, answers, reasoning }: Draft, assignment: string): Answers => ({
  format: "numalab-answers",
  version: 1,
  student,
  name,
  answers,
  reasoning,
  assignment,
});
