// An assignment: practice with worked answers, and the student's own problems to hand in.

import { Button } from "../../ui/Button";
import { Segmented } from "../../ui/Segmented";
import { Explanation } from "../../workbench/Notices";
import { useReply } from "../useReply";
import { BLANK } from "./drafts";
import { Own } from "./Own";
import { Problems } from "./Problems";
import { changeSitting, type Sitting, useSitting } from "./sitting";
import "../pages.css";

const TABS = [
  { id: "own", label: "Your problems" },
  { id: "practice", label: "Practice" },
];

function Practice({ assignment, fingerprint }: { assignment: string; fingerprint: string }) {
  const { round, draft, marked } = useSitting(fingerprint).practice;
  const set = (practice: Sitting["practice"]) => changeSitting(fingerprint, { practice });
  return (
    <>
      <Problems
        key={round}
        assignment={assignment}
        draft={draft}
        onChange={(change) => set({ round, draft: change(draft), marked })}
        practice={round}
        marked={marked}
      />
      <div className="hand-in">
        <Button look="primary" onClick={() => set({ round, draft, marked: true })}>
          Check
        </Button>
        <Button onClick={() => set({ round: round + 1, draft: BLANK, marked: false })}>Other numbers</Button>
      </div>
    </>
  );
}

export default function HomeworkPage({ assignment }: { assignment: string }) {
  const { answer, problem } = useReply({ kind: "sheet", assignment, student: "", practice: 1 });
  const sheet = answer?.sheet;
  const { tab } = useSitting(sheet?.fingerprint ?? "");
  return (
    <main className="page">
      <div className="shelf homework">
        <div className="spread">
          <h1>{sheet?.title ?? "Homework"}</h1>
          {sheet && (
            <Segmented
              label="Problems"
              options={TABS}
              value={tab}
              onChange={(chosen) => changeSitting(sheet.fingerprint, { tab: chosen })}
            />
          )}
        </div>
        {problem && <Explanation problem={problem} />}
        {sheet?.note && <p className="teacher-note">{sheet.note}</p>}
        {sheet &&
          (tab === "own" ? (
            <Own assignment={assignment} sheet={sheet} />
          ) : (
            <Practice assignment={assignment} fingerprint={sheet.fingerprint} />
          ))}
        <p className="muted small">
          This page runs the engine that marks your file, so anyone can compute the answers with it. What
          shows that you understand is your reasoning.
        </p>
      </div>
    </main>
  );
}
