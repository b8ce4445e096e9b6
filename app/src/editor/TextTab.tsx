import type { EditorView } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef } from "react";
import { openText } from "../state/actions";
import { Button } from "../ui/Button";
import { createView, goToProblem, showProblem, showText } from "./codemirror";
import { discardDraft, typeDraft, useDraft } from "./draft";
import { Prose, sentence } from "./Prose";
import "./text.css";

function useCodeMirror(text: string) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  // Applied texts come back as `text` a moment later, by when the editor may hold a newer one.
  const echoes = useRef<string[]>([]);
  const problem = useDraft((draft) => draft.problem);

  const firstText = useEffectEvent(() => useDraft.getState().text ?? text);
  const onTyped = useEffectEvent((typed: string) =>
    typeDraft(typed, text, (valid) => {
      echoes.current.push(valid);
      openText(valid);
    }),
  );

  useEffect(() => {
    if (!host.current) return;
    const created = createView(host.current, firstText(), onTyped);
    view.current = created;
    // A reload may have come between the last key and its check.
    const { text: draft, problem } = useDraft.getState();
    if (draft !== null && !problem) onTyped(draft);
    return () => created.destroy();
  }, []);

  useEffect(() => {
    const echo = echoes.current.indexOf(text);
    echoes.current = echo < 0 ? [] : echoes.current.slice(echo + 1);
    if (echoes.current.length > 0 || useDraft.getState().text !== null) return;
    if (view.current) showText(view.current, text);
  }, [text]);

  useEffect(() => {
    if (view.current) showProblem(view.current, problem);
  }, [problem]);

  return { host, view };
}

export function TextTab({ text }: { text: string }) {
  const { host, view } = useCodeMirror(text);
  const { text: draft, base, problem } = useDraft();

  function discard() {
    discardDraft();
    if (view.current) showText(view.current, text);
  }

  return (
    <>
      <div className="editor-code" ref={host} />
      {problem ? (
        <div className="editor-verdict refused">
          <div role="alert">
            <p className="editor-where">
              {problem.line !== null && (
                <button type="button" onClick={() => view.current && goToProblem(view.current, problem)}>
                  Line {problem.line}
                </button>
              )}{" "}
              {problem.key && <code>{problem.key}</code>}
              {problem.place && /\.\d/.test(problem.key ?? "") && ` (${problem.place})`}
            </p>
            <p>
              <Prose text={sentence(problem.message)} />{" "}
              <b>{problem.hint && <Prose text={problem.hint} />}</b>
            </p>
          </div>
          <div className="editor-verdict-foot">
            <p className="editor-help">
              {base === text
                ? "Not applied. The run on screen is kept."
                : "Not applied. The scenario on screen has changed since you typed this."}
            </p>
            <Button onClick={discard}>Discard my changes</Button>
          </div>
        </div>
      ) : (
        <p className="editor-verdict editor-help" role="status">
          {draft === null ? "This is the scenario on screen. Changes apply as you type." : "Checking…"}
        </p>
      )}
    </>
  );
}
