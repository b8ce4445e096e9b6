// The shelf: lessons with their progress, homework, and what a teacher needs to write more.
import type { ReactNode } from "react";
import { applyEdits, showText } from "../state/actions";
import { builtInText } from "../state/catalog";
import type { ClassFile } from "../state/classroom";
import { saveText } from "../state/files";
import { useOffline } from "../state/offline";
import { report } from "../state/session";
import { useView } from "../state/view";
import { LinkButton } from "../ui/Button";
import { plural } from "../ui/format";
import { Icon } from "../ui/Icon";
import { OpenButton } from "../workbench/FileInput";
import { openAssignment, openLesson } from "./actions";
import { ASSIGNMENTS, LESSONS, TOUR } from "./library";
import { forget, progressOf, useProgress } from "./progress";
import { useReply } from "./useReply";
import "./pages.css";

const RACES = [
  {
    title: "A placement policy",
    summary: "Decide where pages go, and race Carrefour.",
    id: "streamcluster",
    rival: 3,
  },
  { title: "A replacement policy", summary: "Decide which page leaves, and race LRU.", id: "scan", rival: 1 },
];

const failed = report("It could not be opened");

function Card({
  title,
  summary,
  onOpen,
  children,
}: {
  title: string;
  summary: string;
  onOpen: () => void;
  children?: ReactNode;
}) {
  return (
    <li className="shelf-card">
      <h3>
        <button type="button" onClick={onOpen}>
          {title}
        </button>
      </h3>
      <p className="muted">{summary}</p>
      {children && <p className="card-foot small">{children}</p>}
    </li>
  );
}

function Copy({ file, title }: { file: Required<ClassFile>; title: string }) {
  return (
    <LinkButton
      aria-label={`Save a copy of ${title}`}
      onClick={() => saveText(file.id, "toml", "application/toml", file.text)}
    >
      Save a copy
    </LinkButton>
  );
}

function LessonCard({ file, number }: { file: Required<ClassFile>; number?: number }) {
  const view = useReply({ kind: "lesson", lesson: file.text }).answer?.lesson;
  const all = useProgress();
  if (!view) return null;
  const lesson = { ...file, view };
  const { step, finished, outcomes, attempts } = progressOf(lesson, all);
  const open = () => openLesson(file).catch(failed);
  return (
    <Card title={number ? `${number}. ${view.title}` : view.title} summary={view.summary} onOpen={open}>
      <span className={finished ? "better" : "muted"}>
        {finished && <Icon name="check" />}
        {step > 0
          ? `At step ${step + 1} of ${view.steps.length}`
          : finished
            ? "Finished"
            : plural(view.steps.length, "step")}
      </span>
      {(step > 0 || Object.keys({ ...outcomes, ...attempts }).length > 0) && (
        <LinkButton aria-label={`Start over: ${view.title}`} onClick={() => forget(lesson)}>
          Start over
        </LinkButton>
      )}
      <Copy file={file} title={view.title} />
    </Card>
  );
}

function AssignmentCard({ file }: { file: Required<ClassFile> }) {
  const sheet = useReply({ kind: "sheet", assignment: file.text, student: "", practice: 1 }).answer?.sheet;
  if (!sheet) return null;
  return (
    <Card
      title={sheet.title}
      summary="Your own numbers, small enough to solve by hand."
      onOpen={() => openAssignment(file).catch(failed)}
    >
      <span className="muted">{plural(sheet.exercises.length, "problem")}</span>
      <Copy file={file} title={sheet.title} />
    </Card>
  );
}

async function race({ id, rival }: (typeof RACES)[number]): Promise<void> {
  useView.setState({ page: "lab" });
  await showText(builtInText({ id }) ?? "");
  await applyEdits([
    { kind: "show", variants: [rival] },
    { kind: "add_policy", policy: "script" },
  ]);
  useView.setState({ side: "script" });
}

export default function LessonsPage() {
  const { ready } = useOffline();
  return (
    <main className="page">
      <div className="shelf">
        <h1>Lessons</h1>
        <p className="muted">
          About ten minutes each, on the real engine: predict, see what happens, then change it. Your progress
          stays in this browser.{ready && " All of it now works without a network."}
        </p>
        <h2 className="visually-hidden">In order</h2>
        <ul>
          {LESSONS.filter(({ id }) => id !== TOUR).map((file, at) => (
            <LessonCard key={file.id} file={file} number={at + 1} />
          ))}
        </ul>
        <h2>On your own</h2>
        <ul>
          {LESSONS.filter(({ id }) => id === TOUR).map((file) => (
            <LessonCard key={file.id} file={file} />
          ))}
          {ASSIGNMENTS.map((file) => (
            <AssignmentCard key={file.id} file={file} />
          ))}
          {RACES.map((each) => (
            <Card
              key={each.id}
              title={`Write ${each.title.toLowerCase()}`}
              summary={each.summary}
              onOpen={() => race(each).catch(failed)}
            />
          ))}
        </ul>
        <h2>For teachers</h2>
        <p className="muted">
          A lesson or an assignment is one text file. Save a copy, edit it and{" "}
          <OpenButton className="link">open it here</OpenButton>; Share then gives a link that holds it. P
          turns on large type for a projector, and a clicker goes through the steps.{" "}
          <code>numalab grade</code> marks a folder of answers.
        </p>
      </div>
    </main>
  );
}
