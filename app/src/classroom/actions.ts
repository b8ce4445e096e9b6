// Opening lessons and assignments, and setting the scene of a step.
import type { StepOutline } from "../engine/generated";
import { dismissNotice, openPage, type Scene, showText } from "../state/actions";
import { type ClassFile, type LessonLink, type OpenLesson, useClassroom } from "../state/classroom";
import { clock } from "../state/clock";
import { engine } from "../state/engine";
import { EVERYTHING, expectView } from "../state/explorer";
import { currentEntry, forgetLesson, isOfOpenLesson, replaceNextStep } from "../state/history";
import { type ClassLink, LinkError, type LinkSource } from "../state/link";
import { showsScenario } from "../state/places";
import { FROM_THE_TOP } from "../state/present";
import { parseSelection } from "../state/selection";
import { report, useSession } from "../state/session";
import { useView } from "../state/view";
import { useTheme } from "../theme/theme";
import { ASSIGNMENTS, LESSONS, TOUR } from "./library";
import {
  advance,
  attemptOn,
  noteAttempt,
  type Outcome,
  outcomeOf,
  progressOf,
  settle,
  startShowing,
} from "./progress";

export const outlineOf = ({ view, step }: OpenLesson) => view.steps[step] as StepOutline;

/** Sets the page up for a step. `text` stands in for the step's own scene. */
function arrange(lesson: OpenLesson, text = outlineOf(lesson).scene): Scene {
  const { scene, look, task } = outlineOf(lesson);
  const awaitingPrediction = task?.kind === "prediction" && !outcomeOf(lesson);
  const explores = !awaitingPrediction && (look.page === "explore" || look.page === "decide");
  const selection = (!awaitingPrediction && parseSelection(look.select ?? "")) || undefined;
  dismissNotice();
  if (awaitingPrediction) clock.pause();
  useClassroom.setState({ lesson, awaitingPrediction: awaitingPrediction ? scene : null });
  useView.setState({
    page: explores ? "traces" : "lab",
    view: look.view ?? undefined,
    dock: look.dock ?? undefined,
    metric: look.metric ?? undefined,
    focus: undefined,
    fromNow: false,
    selection,
    side: selection || look.point === "inspector" || look.point === "findings" ? "inspector" : null,
  });
  if (explores)
    expectView(text, { tab: look.page === "decide" ? "decide" : "explore", focus: EVERYTHING, later: null });
  const time = look.at_s ?? (awaitingPrediction ? 0 : null);
  return {
    text: awaitingPrediction ? scene : text,
    cue: time === null ? FROM_THE_TOP : { time, playing: false },
  };
}

export async function setScene(lesson: OpenLesson, made?: string): Promise<void> {
  const { text, cue } = arrange(lesson, made);
  await showText(text, cue);
}

const sceneFailed = report("The step’s scene could not be set");

export const showScene = (lesson: OpenLesson, text?: string) =>
  void setScene(lesson, text).catch(sceneFailed);

/** Goals that share a scene share the work. */
const goalScene = (lesson: OpenLesson) =>
  outlineOf(lesson).task?.kind === "goal" ? outlineOf(lesson).scene : undefined;

/** What the student has made of this step's scene, if the step sets a goal. */
export function attemptAt(lesson: OpenLesson): string | undefined {
  const scene = goalScene(lesson);
  return scene && attemptOn(lesson, scene);
}

export function keepAttempt(lesson: OpenLesson): void {
  const [scene, made, entry] = [goalScene(lesson), useSession.getState().picture?.text, currentEntry()];
  // After quick clicks, another step's scene may still be on stage.
  if (!scene || !entry || made !== entry.text || !isOfOpenLesson(entry)) return;
  // The untouched scene, which a second tab may show, replaces no attempt.
  if (made !== scene) noteAttempt(lesson, scene, made);
}

export function resetScene(lesson: OpenLesson): void {
  const scene = goalScene(lesson);
  if (scene) noteAttempt(lesson, scene, undefined);
  showScene(lesson);
}

export function goTo(lesson: OpenLesson, step: number): void {
  keepAttempt(lesson);
  // Going back to the start ends a rehearsal.
  if (step === 0) startShowing();
  advance(lesson, { step });
  // Undo is for what the user does to a scene.
  replaceNextStep();
  showScene({ ...lesson, step }, attemptAt({ ...lesson, step }));
}

// A projector shows no earlier answer, so turning it on or off may open or close the step's task.
useTheme.subscribe(({ projector }, before) => {
  if (projector === before.projector) return;
  startShowing();
  const { lesson } = useClassroom.getState();
  if (!lesson || !outlineOf(lesson).task) return;
  if (showsScenario(useView.getState())) showScene(lesson, attemptAt(lesson));
  // Back will open it again, and set its scene.
  else useClassroom.setState({ lesson: null, awaitingPrediction: null });
});

/** Lifts the veil. A scene that stood at its start plays. */
export function answer(lesson: OpenLesson, outcome: Outcome): void {
  settle(lesson, outcome);
  useClassroom.setState({ awaitingPrediction: null });
  if (outlineOf(lesson).look.at_s === null) showScene(lesson);
  else clock.step(1);
}

export function closeLesson(): void {
  forgetLesson();
  useClassroom.setState({ lesson: null, awaitingPrediction: null });
  useView.setState(({ side }) => ({ side: side ?? "inspector" }));
}

export function finish(lesson: OpenLesson): void {
  advance(lesson, { step: 0, finished: true });
  closeLesson();
  if (lesson.id !== TOUR) openPage("lessons");
}

/** Without a `step`, where the user left off. */
async function readLesson(file: ClassFile, step?: number): Promise<OpenLesson> {
  const { lesson: view } = await engine.request({ kind: "lesson", lesson: file.text });
  const wanted = step ?? progressOf({ ...file, view }).step;
  return { ...file, view, step: Math.max(0, Math.min(view.steps.length - 1, wanted)) };
}

export async function openLesson(file: ClassFile, step?: number, text?: string): Promise<void> {
  const lesson = await readLesson(file, step);
  startShowing();
  await setScene(lesson, text ?? attemptAt(lesson));
}

/** For undo and redo, which show the scene themselves. */
export const resume = async ({ source, step }: LessonLink, text: string) =>
  arrange(await readLesson(fileOf(source, LESSONS), step), text);

export async function openAssignment(assignment: ClassFile): Promise<void> {
  await engine.request({ kind: "sheet", assignment: assignment.text, student: "", practice: 0 });
  useClassroom.setState({ assignment, lesson: null, awaitingPrediction: null });
  openPage("homework");
}

function fileOf(source: LinkSource, shelf: ClassFile[]): ClassFile {
  const file = "text" in source ? source : shelf.find(({ id }) => id === source.id);
  if (file) return file;
  throw new LinkError("This numalab has no lesson or homework of that name.", "Choose one under Lessons.");
}

/** `text` is what the user had made of a lesson's scene before a reload. */
export async function follow(link: ClassLink, text?: string): Promise<void> {
  if (link.kind === "lessons") openPage("lessons");
  else if (link.kind === "lesson") await openLesson(fileOf(link.source, LESSONS), link.step, text);
  else await openAssignment(fileOf(link.source, ASSIGNMENTS));
}

export const startTour = () => follow({ kind: "lesson", source: { id: TOUR }, step: 0 });
