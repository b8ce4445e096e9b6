// The student's own problems: who they are, their answers, and the file to hand in.
import { useState } from "react";
import type { Sheet } from "../../engine/generated";
import { saveText } from "../../state/files";
import { useStorageRefuses } from "../../state/stored";
import { Button } from "../../ui/Button";
import {
  answeredIn,
  answersOf,
  BLANK,
  changeDraft,
  type Draft,
  draftOf,
  isSameStudent,
  useDrafts,
} from "./drafts";
import { Problems } from "./Problems";
import { changeSitting, NOBODY, useSitting } from "./sitting";

interface Props {
  assignment: string;
  sheet: Sheet;
}

function FileOrKept({ fingerprint, kept, inFile }: { fingerprint: string; kept: Draft; inFile: Draft }) {
  const choose = (takesFile: boolean) => {
    if (takesFile) changeDraft(fingerprint, kept.student, () => inFile);
    changeSitting(fingerprint, { offered: null });
  };
  return (
    <div className="hand-in" role="alert">
      <p className="worse">
        The file differs from the answers below, which may be newer. It has {answeredIn(inFile)} answered, and
        this browser has {answeredIn(kept)}.
      </p>
      <Button look="primary" onClick={() => choose(false)}>
        Keep the answers below
      </Button>
      <Button onClick={() => choose(true)}>Replace them with the file’s</Button>
    </div>
  );
}

function Answering({
  assignment,
  sheet,
  draft,
  onChange,
}: Props & { draft: Draft; onChange: (change: (draft: Draft) => Draft) => void }) {
  const [savedText, setSavedText] = useState<string>();
  const isRefused = useStorageRefuses();
  const text = `${JSON.stringify(answersOf(draft, assignment), null, 2)}\n`;
  const isSaved = savedText === text;
  const save = () => {
    saveText(`${draft.student} ${sheet.id}`, "json", "application/json", text);
    setSavedText(text);
  };
  const leave = () => {
    changeDraft(sheet.fingerprint, draft.student, () => null);
    changeSitting(sheet.fingerprint, NOBODY);
  };
  return (
    <>
      <Problems
        assignment={assignment}
        draft={draft}
        onChange={onChange}
        practice={0}
        marked={sheet.reveal && isSaved}
      />
      <div className="hand-in">
        <Button look="primary" onClick={save}>
          Save the answer file
        </Button>
        <p role="status" className="muted">
          {answeredIn(draft)} of {sheet.exercises.flatMap(({ questions }) => questions).length} answered.{" "}
          {isSaved && "Saved: hand in that file. Nothing has been sent."}
          {!isSaved && isRefused && "This browser keeps nothing, so save the file before you leave."}
        </p>
      </div>
      {isSaved && (
        <div className="hand-in">
          <Button onClick={leave}>Remove my answers from this browser</Button>
          <p className="muted">Do this on a shared computer. Dropping your file here brings them back.</p>
        </div>
      )}
    </>
  );
}

export function Own({ assignment, sheet }: Props) {
  const { fingerprint } = sheet;
  const { student, isOpen, offered } = useSitting(fingerprint);
  const kept = useDrafts((drafts) => draftOf(drafts, fingerprint, student));
  const hasDrafts = useDrafts((drafts) => drafts.some((draft) => draft.fingerprint === fingerprint));
  const isShown = student.trim() !== "" && (isOpen || !kept);
  const draft = { ...((isShown && kept) || BLANK), student };
  const open = () => changeSitting(fingerprint, { isOpen: true });
  const change = (how: (draft: Draft) => Draft) => {
    open();
    changeDraft(fingerprint, student, how);
  };
  const identify = (id: string) =>
    changeSitting(fingerprint, {
      student: id,
      ...(!isSameStudent(id, student) && { isOpen: false, offered: null }),
    });
  return (
    <>
      <div className="student">
        <label>
          Student id
          <input
            className="field"
            maxLength={100}
            autoComplete="off"
            value={student}
            onChange={({ target }) => identify(target.value)}
          />
        </label>
        <label>
          Name
          <input
            className="field"
            maxLength={100}
            autoComplete="off"
            disabled={!isShown}
            value={draft.name}
            onChange={({ target }) => change((now) => ({ ...now, name: target.value }))}
          />
        </label>
      </div>
      {offered && <FileOrKept fingerprint={fingerprint} kept={draft} inFile={offered} />}
      {isShown ? (
        <Answering assignment={assignment} sheet={sheet} draft={draft} onChange={change} />
      ) : student.trim() ? (
        <div className="hand-in">
          <Button look="primary" onClick={open}>
            Continue as {student}
          </Button>
          <p className="muted">This browser has kept answers for this id.</p>
        </div>
      ) : (
        <p className="muted">
          Enter your id as the class list has it. Your problems are drawn from it.
          {hasDrafts && " If you have started in this browser, your id brings your answers back."}
        </p>
      )}
    </>
  );
}
