// Where a student writes a policy and runs it against the others on stage.
import { rust } from "@codemirror/legacy-modes/mode/rust";
import type { EditorView } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { create } from "zustand";
import { problemOf } from "../../engine/client";
import type { Problem } from "../../engine/generated";
import { plainProblem } from "../../engine/transport";
import { applyEdits } from "../../state/actions";
import { FROM_THE_TOP } from "../../state/present";
import type { Lane, Picture } from "../../state/session";
import { useView } from "../../state/view";
import { Button, LinkButton } from "../../ui/Button";
import { Prose } from "../../ui/Command";
import { IconButton } from "../../ui/Icon";
import { createView, goToProblem, showProblem, showText } from "../codemirror";
import { noteRun, noteTyping, unrunVersionOf } from "./ownScripts";
import { REFERENCE } from "./reference";
import { ScriptChoice, ScriptName } from "./ScriptList";
import "../editor.css";
import "../text.css";
import "./script.css";

const sourceOf = ({ variant }: Lane) => variant.policies.at(-1)?.parameters.source;

/** What has been typed but not run, by the script that it started from. It outlasts the drawer. */
const useDrafts = create<Record<string, string | undefined>>(() => ({}));

function located(problem: Problem): Problem {
  const line = problem.message.match(/^Line (\d+) of the script/)?.[1];
  return { ...problem, line: line ? Number(line) : null, column: null };
}

function Editor({ lab, lane, source }: { lab: string; lane: Lane; source: string }) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const draft = useDrafts((drafts) => drafts[source] ?? source);
  const [refusal, setRefusal] = useState<{ of: string; problem: Problem }>();
  const { failure } = lane.run.result;
  const stopped = draft === source && failure ? plainProblem(failure) : undefined;
  const found = refusal?.of === draft ? refusal.problem : stopped;
  const problem = found ? located(found) : null;

  function run(value = view.current?.state.doc.toString() ?? draft): void {
    applyEdits(
      [{ kind: "set_parameter", variant: lane.index, name: "source", value, at_s: null }],
      FROM_THE_TOP,
    ).then(
      () => {
        noteRun(lab, value);
        setRefusal(undefined);
      },
      (error) => setRefusal({ of: value, problem: problemOf(error) }),
    );
  }
  /** The editor's text. It is set ahead of a change that is no typing, so that the change overwrites no script. */
  const shown = useRef(draft);
  const onTyped = useEffectEvent((typed: string) => {
    if (typed !== shown.current) noteTyping(lab, { from: shown.current, to: typed, onStage: source });
    shown.current = typed;
    useDrafts.setState({ [source]: typed });
  });
  const onRun = useEffectEvent(() => run());
  const first = useEffectEvent(() => useDrafts.getState()[source] ?? unrunVersionOf(lab, source) ?? source);
  useEffect(() => {
    if (!host.current) return;
    const created = createView(host.current, first(), onTyped, { label: "Script", language: rust, onRun });
    view.current = created;
    return () => created.destroy();
  }, []);
  // A draft that has become the script is done with, so that undo shows the script before it.
  useEffect(() => {
    const applied = Object.entries(useDrafts.getState()).filter(([, typed]) => typed === source);
    useDrafts.setState(Object.fromEntries(applied.map(([from]) => [from, undefined])));
    shown.current = first();
    if (shown.current !== source) useDrafts.setState({ [source]: shown.current });
    if (view.current) showText(view.current, shown.current);
  }, [source]);
  const [message, line] = [problem?.message, problem?.line ?? null];
  useEffect(() => {
    if (view.current) showProblem(view.current, message ? { ...plainProblem(message), line } : null);
  }, [message, line]);

  // As typing would, so that the editor's own undo brings the old text back.
  const replace = (insert: string) => {
    shown.current = insert;
    view.current?.dispatch({ changes: { from: 0, to: view.current.state.doc.length, insert } });
  };
  return (
    <>
      <div className="script-tools">
        <Button look="primary" title="Ctrl+Enter" onClick={() => run()}>
          Run
        </Button>
        <ScriptChoice lab={lab} onChoose={replace} />
      </div>
      <ScriptName lab={lab} text={draft} />
      <div className="editor-code" ref={host} />
      {problem ? (
        <div className="editor-verdict refused" role="alert">
          <p>
            <Prose text={problem.message} /> <b>{problem.hint && <Prose text={problem.hint} />}</b>
          </p>
          {problem.line !== null && (
            <LinkButton onClick={() => view.current && goToProblem(view.current, problem)}>
              Go to line {problem.line}
            </LinkButton>
          )}
        </div>
      ) : (
        <p className="editor-verdict editor-help" role="status">
          {draft === source
            ? "This script is running in the pane."
            : "Not run yet. Press Run, or Ctrl+Enter."}
        </p>
      )}
      <details className="script-reference">
        <summary>What a script can use</summary>
        <dl tabIndex={0}>
          {REFERENCE[lab]?.map(([name, does]) => (
            <div key={name}>
              <dt>
                <code>{name}</code>
              </dt>
              <dd className="muted">{does}</dd>
            </div>
          ))}
        </dl>
      </details>
    </>
  );
}

export default function ScriptEditor({ picture }: { picture: Picture }) {
  const focus = useView((view) => view.focus);
  const scripted = picture.lanes.filter((lane) => sourceOf(lane) !== undefined);
  const lane = scripted.find(({ index }) => index === focus) ?? scripted.at(-1);
  return (
    <aside className="editor" aria-label="Script editor">
      <div className="editor-bar script-bar">
        <h2>
          {lane?.variant.label ?? "Your script"} <span className="muted small">in Rhai</span>
        </h2>
        <IconButton icon="close" label="Close the script" onClick={() => useView.setState({ side: null })} />
      </div>
      {lane ? (
        <Editor key={lane.index} lab={picture.scenario.lab} lane={lane} source={String(sourceOf(lane))} />
      ) : (
        <p className="empty">Choose “Your script” as a pane’s policy.</p>
      )}
    </aside>
  );
}
