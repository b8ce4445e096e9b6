// A lesson's step, beside the page on which it sets its scene.

import { useEffect, useRef } from "react";
import { areResultsHidden, type OpenLesson } from "../state/classroom";
import { clock, useClock } from "../state/clock";
import { useScenarioOnScreen } from "../state/onScreen";
import { useSession } from "../state/session";
import { hasReached } from "../state/stops";
import { useTheme } from "../theme/theme";
import { Button, LinkButton } from "../ui/Button";
import { IconButton } from "../ui/Icon";
import { useWindowEvent } from "../ui/useWindowEvent";
import { Explanation } from "../workbench/Notices";
import { isTyping } from "../workbench/shortcuts";
import { answer, attemptAt, closeLesson, finish, goTo, outlineOf, resetScene } from "./actions";
import { Goal } from "./Goal";
import { Passage } from "./Passage";
import { Pointer } from "./Pointer";
import { Prediction } from "./Prediction";
import { outcomeOf, useOutcome } from "./progress";
import { Spotlight } from "./Spotlight";
import { useFitting } from "./useFitting";
import { useReply } from "./useReply";
import "./lesson.css";
import "./projector.css";

const awaitsPrediction = (lesson: OpenLesson, outcome = outcomeOf(lesson)) =>
  outlineOf(lesson).task?.kind === "prediction" && !outcome;

function next(lesson: OpenLesson): void {
  if (awaitsPrediction(lesson)) answer(lesson, "revealed");
  else if (lesson.step + 1 < lesson.view.steps.length) goTo(lesson, lesson.step + 1);
  else finish(lesson);
}

/** A clicker's arrows go through a paused scene's steps, if the lesson points at the player, and then through the lesson. */
function useClicker(lesson: OpenLesson): void {
  const onKeyDown = (event: KeyboardEvent) => {
    const direction = { PageDown: 1, PageUp: -1 }[event.key];
    if (!direction || event.ctrlKey || isTyping(event.target) || document.querySelector("dialog[open]"))
      return;
    event.preventDefault();
    const { stops, time, duration } = useClock.getState();
    const { point, at_s } = outlineOf(lesson).look;
    const hasMore = direction > 0 ? time < duration : !hasReached(time, at_s ?? 0);
    if (point === "player" && stops.length > 0 && hasMore && !areResultsHidden()) clock.step(direction);
    else if (direction > 0) next(lesson);
    else if (lesson.step > 0) goTo(lesson, lesson.step - 1);
  };
  useWindowEvent("keydown", onKeyDown, { capture: true });
}

function Step({ lesson }: { lesson: OpenLesson }) {
  const { title, scene, look, task } = outlineOf(lesson);
  const onScreen = useScenarioOnScreen()?.text;
  const isFetching = useSession(({ reading, notice }) => reading !== null || notice?.kind === "needs_trace");
  // The scene goes first, since its trace may have to be fetched.
  const seen = useRef(false);
  const before = useRef(onScreen);
  seen.current ||=
    onScreen !== undefined && (onScreen !== before.current || [scene, attemptAt(lesson)].includes(onScreen));
  const stuck = useSession(({ notice }) => notice?.kind === "problem");
  const { answer: reply, problem } = useReply(
    seen.current || (stuck && !isFetching)
      ? { kind: "lesson_step", lesson: lesson.text, step: lesson.step }
      : null,
  );
  const step = reply?.step;
  const isModelled = useSession(
    ({ picture }) => picture?.lanes.every(({ run }) => run.result.basis === "modelled") ?? true,
  );
  const isMidRun = useClock(({ time, duration }) => time < duration);
  const hasFigures = JSON.stringify(step?.text ?? "").includes('"figure"') || task !== null;
  const fitting = useFitting(useTheme((theme) => theme.projector));
  return (
    <div ref={fitting} className="lesson-step" aria-busy={!step && !problem}>
      <h2 aria-live="polite">{title}</h2>
      {problem && <Explanation problem={problem} />}
      {!step && !problem && <p className="muted later">Running the scene…</p>}
      <div className="setting-out">{step && <Passage text={step.text} />}</div>
      {step?.flaws.map((flaw) => (
        <p key={flaw} className="worse" role="alert">
          {flaw}
        </p>
      ))}
      {step?.prediction && <Prediction lesson={lesson} prediction={step.prediction} />}
      {step && task?.kind === "goal" && <Goal lesson={lesson} solution={task.solution} />}
      {step && lesson.step === 0 && lesson.view.aims.length > 0 && (
        <p className="muted small">Afterwards you can: {lesson.view.aims.join(" ")}</p>
      )}
      <Pointer target={look.point} />
      <Spotlight look={look} />
      {step && (
        <p className="lesson-notes muted small">
          {hasFigures &&
            (isModelled
              ? "Bold figures are modelled, for the whole run. "
              : "Bold figures are for the whole run. ")}
          {hasFigures && isMidRun && "The panes show one moment of it. "}
          {hasFigures && !isModelled && "Each pane says how its figures are known. "}
          {onScreen !== scene && <LinkButton onClick={() => resetScene(lesson)}>Reset the scene</LinkButton>}
        </p>
      )}
    </div>
  );
}

export default function LessonPanel({ lesson }: { lesson: OpenLesson }) {
  const { step, view } = lesson;
  const awaits = awaitsPrediction(lesson, useOutcome(lesson));
  const isLast = step + 1 === view.steps.length;
  useClicker(lesson);
  const panel = useRef<HTMLElement>(null);
  useEffect(() => panel.current?.focus({ preventScroll: true }), []);
  // On a phone the panel lies above the scene, and its buttons at the end of a long step.
  useEffect(() => void (step >= 0 && scrollTo(0, 0)), [step]);
  return (
    <aside
      ref={panel}
      className="lesson"
      aria-label="Lesson"
      data-point={outlineOf(lesson).look.point}
      tabIndex={-1}
    >
      <div className="spread">
        <p className="lesson-title">{view.title}</p>
        <IconButton icon="close" label="Leave the lesson" onClick={closeLesson} />
      </div>
      <progress aria-label="Steps done" max={view.steps.length} value={step + 1} />
      <Step key={`${step} ${lesson.text}`} lesson={lesson} />
      <div className="spread lesson-foot">
        <Button disabled={step === 0} onClick={() => goTo(lesson, step - 1)}>
          Back
        </Button>
        <span className="muted">
          {step + 1} of {view.steps.length}
        </span>
        <Button look={awaits ? undefined : "primary"} onClick={() => next(lesson)}>
          {awaits ? "Reveal" : isLast ? "Finish" : "Next"}
        </Button>
      </div>
    </aside>
  );
}
