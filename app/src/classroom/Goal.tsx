import { useEffect, useRef } from "react";
import type { OpenLesson } from "../state/classroom";
import { useSession } from "../state/session";
import { LinkButton } from "../ui/Button";
import { capitalised } from "../ui/format";
import { Icon } from "../ui/Icon";
import { Explanation } from "../workbench/Notices";
import { keepAttempt, showScene } from "./actions";
import { Passage, written } from "./Passage";
import { settle, useOutcome } from "./progress";
import { useReply } from "./useReply";

export function Goal({ lesson, solution }: { lesson: OpenLesson; solution: string }) {
  const picture = useSession((session) => session.picture);
  const { answer, problem, stale } = useReply(
    picture && { kind: "lesson_goal", lesson: lesson.text, step: lesson.step, text: picture.text },
  );
  const goal = answer?.goal;
  const met = !stale && goal?.met;
  const wasMet = useOutcome(lesson) === "met";
  // Another scenario, opened beside the lesson, is no attempt.
  const attempt = !stale && goal && !goal.objection ? picture?.text : undefined;
  useEffect(() => {
    if (attempt) keepAttempt(lesson);
  }, [attempt, lesson]);
  const verdict = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!met) return;
    settle(lesson, "met");
    verdict.current?.scrollIntoView({ block: "nearest" });
  }, [met, lesson]);
  if (problem) return <Explanation problem={problem} />;
  if (!goal) return null;
  return (
    <section className="task" aria-label="Goal" aria-busy={stale}>
      <h3>Your goal{picture && picture.lanes.length > 1 && ", in the last pane"}</h3>
      <ul className="needs">
        {goal.needs.map(({ text, now, met }) => (
          <li key={text} data-mark={met ? "right" : undefined}>
            <span className="letter">{met && <Icon name="check" />}</span>
            <span>
              {text} <span className="muted">(now {written(now)})</span>
              <span className="visually-hidden">
                {met ? ": done" : wasMet ? ": not in this scene" : ": not yet"}
              </span>
            </span>
          </li>
        ))}
      </ul>
      <div ref={verdict} role="status" className="outcome">
        {goal.objection && <p className="worse">{capitalised(goal.objection)}</p>}
        {goal.met && <strong className="better">Goal met.</strong>}
        {!goal.met && wasMet && (
          <p>
            <strong className="better">You met this goal earlier.</strong> The scene on screen does not meet
            it.
          </p>
        )}
        {goal.met && <Passage text={goal.after} />}
      </div>
      <details>
        <summary>A hint</summary>
        <Passage text={goal.hint} />
        <LinkButton onClick={() => showScene(lesson, solution)}>Show a solution</LinkButton>
      </details>
    </section>
  );
}
