// The lesson or assignment that is open. The code that runs them loads when one is.
import { create } from "zustand";
import type { LessonView } from "../engine/generated";
import type { ClassLink } from "./link";
import { useSession } from "./session";
import { useView } from "./view";

/** A file's text, and its id if it is shipped. */
export interface ClassFile {
  text: string;
  id?: string;
}

export interface OpenLesson extends ClassFile {
  view: LessonView;
  step: number;
}

interface Classroom {
  lesson: OpenLesson | null;
  assignment: ClassFile | null;
  /** The scenario whose results are hidden until a prediction is made. */
  awaitingPrediction: string | null;
}

export const useClassroom = create<Classroom>(() => ({
  lesson: null,
  assignment: null,
  awaitingPrediction: null,
}));

export const classroom = () => import("../classroom/actions");

export const areResultsHidden = () =>
  useView.getState().page === "lab" &&
  useClassroom.getState().awaitingPrediction === useSession.getState().picture?.text;

export const useResultsHidden = (text: string) =>
  useClassroom(({ awaitingPrediction }) => awaitingPrediction === text);

export type LessonLink = Extract<ClassLink, { kind: "lesson" }>;

const source = ({ id, text }: ClassFile) => (id ? { id } : { text });

export function lessonLink(): LessonLink | null {
  const { lesson } = useClassroom.getState();
  return lesson && { kind: "lesson", source: source(lesson), step: lesson.step };
}

/** What a link should open, if that is no bare scenario. */
export function classLink(): ClassLink | null {
  const { assignment } = useClassroom.getState();
  const { page } = useView.getState();
  if (page === "lessons") return { kind: "lessons" };
  if (page === "homework") return assignment && { kind: "homework", source: source(assignment) };
  return lessonLink();
}
