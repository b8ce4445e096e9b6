// Progress and problems. They float over the run, which stays on screen.
import type { Problem } from "../engine/generated";
import { dismissNotice, showAwaited } from "../state/actions";
import { type Notice, report, type Task, useSession } from "../state/session";
import { useView } from "../state/view";
import { Button } from "../ui/Button";
import { capitalised } from "../ui/format";
import { IconButton } from "../ui/Icon";
import { Paragraph, Paragraphs } from "../ui/Paragraph";
import { OpenButton } from "./FileInput";

function Progress({ task }: { task: Task }) {
  return (
    <div className="notice task">
      <span className="clipped">{task.label}</span>
      <progress aria-label={task.label} value={task.progress} />
      <Button onClick={task.cancel}>Cancel</Button>
    </div>
  );
}

export function Explanation({ problem: { line, key, place, message, hint } }: { problem: Problem }) {
  // A key with a list's index in it appears in no file, so it is never shown.
  const written = key && !/\.\d+(\.|$)/.test(key) && <code>{key}</code>;
  const where = place && key?.includes(".") ? capitalised(place) : written;
  return (
    <>
      {(line !== null || where) && (
        <p className="muted">
          {line !== null && `Line ${line}`}
          {line !== null && where && " · "}
          {where}
        </p>
      )}
      <Paragraph text={capitalised(message)} />
      {hint && <Paragraph className="hint" text={hint} />}
    </>
  );
}

function AskForFile({ name, namesake }: { name: string; namesake?: string }) {
  const openAnyway = (text: string) => {
    dismissNotice();
    showAwaited(text).catch(report(`${name} could not be opened`));
  };
  return (
    <>
      <p>
        {namesake
          ? `That is a different ${name}: its contents are not those that the scenario was made with. Choose the original file.`
          : "A browser cannot reopen your files after a reload, and links and scenario files do not contain them. Drop the file here, or choose it."}
      </p>
      <div className="tools">
        <OpenButton className="button primary">Choose the file</OpenButton>
        {namesake && <Button onClick={() => openAnyway(namesake)}>Open this one instead</Button>}
      </div>
    </>
  );
}

function Message({ notice }: { notice: Notice }) {
  return (
    <div className={`notice ${notice.kind}`} role={notice.kind === "news" ? "status" : "alert"}>
      <div className="spread">
        <h2>{notice.kind === "needs_trace" ? `This page needs ${notice.name}` : notice.title}</h2>
        <IconButton icon="close" label="Dismiss" onClick={dismissNotice} />
      </div>
      {notice.kind === "problem" && <Explanation problem={notice.problem} />}
      {notice.kind === "news" && <Paragraphs texts={notice.lines} />}
      {notice.kind === "needs_trace" && <AskForFile name={notice.name} namesake={notice.namesake} />}
    </div>
  );
}

export function Notices() {
  const task = useSession((session) => session.reading ?? session.computing);
  const notice = useSession((session) => session.notice);
  const tableShown = useView((view) => view.dock === "table");
  return (
    <aside className="notices" aria-label="Messages">
      {task && (tableShown || !task.forTable) && <Progress task={task} />}
      {notice && <Message notice={notice} />}
    </aside>
  );
}
