// Pasted output on one side, and on the other what it shows: the verdict, the host, and what to do.
import { useRef } from "react";
import type { Diagnosis } from "../engine/generated";
import { useForms } from "../state/forms";
import { useAnswer } from "../state/useAnswer";
import { Answer } from "./Answer";
import { Collect, PasteBox, Reading } from "./Paste";
import { Welcome } from "./Welcome";
import "../traces/traces.css";
import "../traces/decide/decide.css";
import "./diagnose.css";

export default function DiagnosePage() {
  const pasted = useForms((forms) => forms.diagnose);
  const { answer, halted } = useAnswer({ kind: "diagnose", pasted });
  // The last answer stays while the next is on its way, so that typing does not blank the page.
  const latest = useRef<{ diagnosis: Diagnosis | null; snippet: string }>(null);
  if (answer)
    latest.current = { snippet: answer.snippet, diagnosis: pasted.trim() ? answer.diagnosis : null };
  const diagnosis = pasted.trim() && !halted ? latest.current?.diagnosis : null;
  const snippet = latest.current?.snippet;
  return (
    <div className="diagnose" data-answered={Boolean(diagnosis)}>
      <aside className="diagnose-input" aria-label="What you pasted">
        <PasteBox pasted={pasted} />
        {halted && (
          <p className="caution" role="alert">
            {halted}
          </p>
        )}
        {diagnosis && <Reading diagnosis={diagnosis} />}
        {snippet && <Collect snippet={snippet} />}
      </aside>
      <main className="diagnose-answer" aria-busy={!answer && !halted}>
        {diagnosis ? <Answer diagnosis={diagnosis} pasted={pasted} /> : <Welcome />}
      </main>
    </div>
  );
}
