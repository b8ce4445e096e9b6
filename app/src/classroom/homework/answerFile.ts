import type { Answers } from "../../engine/generated";
import { engine } from "../../state/engine";
import { openAssignment } from "../actions";
import { changeDraft, latestDraft, wouldLose } from "./drafts";
import { changeSitting } from "./sitting";

/** A file may be older than what the browser has, so it replaces typed answers only if the student says so. */
export async function openAnswers(text: string): Promise<void> {
  let answers: Answers;
  try {
    answers = JSON.parse(text);
  } catch {
    throw new Error("This answer file is damaged or cut off. Save it again from the homework’s link.");
  }
  const { fingerprint } = (await engine.request({ kind: "mark", answers, practice: 0 })).marks;
  const { student, name = "", reasoning = [] } = answers;
  const [inFile, kept] = [
    { student, name, reasoning, answers: answers.answers },
    latestDraft(fingerprint, student),
  ];
  const offered = kept && wouldLose(kept, inFile) ? inFile : null;
  if (!offered) changeDraft(fingerprint, student, (draft) => ({ ...inFile, name: name || draft.name }));
  changeSitting(fingerprint, { tab: "own", student, isOpen: true, offered });
  await openAssignment({ text: answers.assignment });
}
