import { useEffect, useRef } from "react";
import type { PredictionView } from "../engine/generated";
import type { OpenLesson } from "../state/classroom";
import { letterOf } from "../ui/format";
import { Icon } from "../ui/Icon";
import { useWindowEvent } from "../ui/useWindowEvent";
import { isTyping } from "../workbench/shortcuts";
import { answer } from "./actions";
import { Passage } from "./Passage";
import { useOutcome } from "./progress";

/** While a vote is open, each choice's letter picks it. B and E then mean nothing else. */
function useLetterKeys(lesson: OpenLesson, choices: string[], isOpen: boolean): void {
  const onKeyDown = (event: KeyboardEvent) => {
    const chose = isOpen && choices.find((_, at) => letterOf(at) === event.key.toUpperCase());
    const isForBrowser = event.ctrlKey || event.metaKey || event.altKey;
    if (!chose || isForBrowser || isTyping(event.target) || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    answer(lesson, { chose });
  };
  useWindowEvent("keydown", onKeyDown, { capture: true });
}

export function Prediction({ lesson, prediction }: { lesson: OpenLesson; prediction: PredictionView }) {
  const { question, choices, right, after } = prediction;
  const outcome = useOutcome(lesson);
  const chosen = typeof outcome === "object" ? choices.indexOf(outcome.chose) : -1;
  const verdict = useRef<HTMLDivElement>(null);
  const vote = useRef<HTMLElement>(null);
  useEffect(() => {
    if (outcome) verdict.current?.scrollIntoView({ block: "nearest" });
    // The first choice is then one Tab away. It does not take the focus itself, or a second Enter on Next would pick it.
    else vote.current?.focus({ preventScroll: true });
  }, [outcome]);
  useLetterKeys(lesson, choices, !outcome);
  return (
    <section ref={vote} className="task" aria-label="Prediction" tabIndex={-1}>
      <h3>{question}</h3>
      {[...choices.entries()].map(([at, choice]) => {
        const mark = outcome && (right.includes(at) ? "right" : at === chosen ? "wrong" : undefined);
        return (
          <button
            key={at}
            type="button"
            className="choice"
            data-mark={mark}
            aria-keyshortcuts={letterOf(at)}
            aria-pressed={at === chosen}
            aria-disabled={Boolean(outcome)}
            onClick={() => outcome || answer(lesson, { chose: choice })}
          >
            <span className="letter">
              {mark ? <Icon name={mark === "right" ? "check" : "close"} /> : letterOf(at)}
            </span>
            <span>
              {choice}
              {mark === "right" && <span className="visually-hidden"> (what happens)</span>}
            </span>
          </button>
        );
      })}
      {!outcome && <p className="key-hint muted small">Click a choice, or press its letter.</p>}
      <div ref={verdict} role="status" className="outcome">
        {chosen >= 0 && (
          <strong className={right.includes(chosen) ? "better" : "worse"}>
            {right.includes(chosen) ? "You were right." : "Not this time."}
          </strong>
        )}
        {outcome && <Passage text={after} />}
      </div>
    </section>
  );
}
