import { useReply } from "../useReply";
import { answersOf, type Draft } from "./drafts";
import { Problem } from "./Problem";

interface Props {
  assignment: string;
  draft: Draft;
  onChange: (change: (draft: Draft) => Draft) => void;
  /** 0 for the student's own. */
  practice: number;
  marked: boolean;
}

/** `list` with `value` at `at`, and blanks up to `length` where it had nothing. */
const replaced = <T,>(list: T[], length: number, at: number, value: T, blank: T) =>
  Array.from({ length }, (_, each) => (each === at ? value : (list[each] ?? blank)));

export function Problems({ assignment, draft, onChange, practice, marked }: Props) {
  const { answer } = useReply({ kind: "sheet", assignment, student: draft.student, practice });
  const marking = useReply({ kind: "mark", answers: answersOf(draft, assignment), practice });
  const exercises = answer?.sheet.exercises ?? [];
  return [...exercises.entries()].map(([at, exercise]) => (
    <Problem
      key={at}
      number={at + 1}
      exercise={exercise}
      typed={draft.answers[at] ?? []}
      onTyped={(question, text) =>
        onChange((now) => {
          const typed = replaced(now.answers[at] ?? [], exercise.questions.length, question, text, "");
          return { ...now, answers: replaced(now.answers, exercises.length, at, typed, []) };
        })
      }
      reasoning={practice ? undefined : (draft.reasoning[at] ?? "")}
      onReasoning={(text) =>
        onChange((now) => ({ ...now, reasoning: replaced(now.reasoning, exercises.length, at, text, "") }))
      }
      marks={marking.answer?.marks.problems[at]}
      marked={marked}
    />
  ));
}
