// The scenario as forms built from its schema, or as text.

import { useCallback, useId, useLayoutEffect, useRef, useState } from "react";
import type { Edit, ScenarioView } from "../engine/generated";
import { Button } from "../ui/Button";
import type { Change } from "./changes";
import { useDraft } from "./draft";
import { Cross } from "./Fields";
import { FormTab } from "./FormTab";
import type { FormPage } from "./form";
import { Tabs } from "./Tabs";
import { TextTab } from "./TextTab";
import "./editor.css";

export interface ScenarioEditorProps {
  text: string;
  scenario: ScenarioView;
  schema: unknown;
  pages: [FormPage, ...FormPage[]];
  /** The playhead, as the clock writes it. */
  playhead: string;
  playheadS: number;
  /** Rejects with an `EngineError` if the edits are refused. */
  onEdits(edits: Edit[]): Promise<void>;
  /** Called only with text that the engine has accepted. */
  onText(text: string): void;
  onClose(): void;
}

/** A function that keeps its identity while the playhead moves. Without `atS`, changes hold from the start. */
function useApply(onEdits: ScenarioEditorProps["onEdits"], atS: number | undefined) {
  const latest = useRef({ onEdits, atS });
  useLayoutEffect(() => {
    latest.current = { onEdits, atS };
  });
  return useCallback((changes: Change[]) => {
    const { onEdits, atS } = latest.current;
    return onEdits(
      changes.map((change) =>
        atS === undefined ? { kind: "set", ...change } : { kind: "set_from", ...change, at_s: atS },
      ),
    );
  }, []);
}

export default function ScenarioEditor(props: ScenarioEditorProps) {
  const { text, scenario, schema, pages, playhead, playheadS, onEdits, onText, onClose } = props;
  const id = useId();
  const refused = useDraft((draft) => draft.problem !== null);
  const [tab, setTab] = useState(refused ? "Text" : pages[0].label);
  const [midRun, setMidRun] = useState(false);
  const apply = useApply(onEdits, midRun ? playheadS : undefined);
  const page = pages.find(({ label }) => label === tab);

  const label = (each: string) => (
    <>
      {each}
      {each === "Text" && refused && <span className="editor-flag">not applied</span>}
    </>
  );
  return (
    <section className="editor" aria-label="Scenario editor">
      <div className="editor-bar">
        <Tabs
          id={id}
          tabs={[...pages.map((each) => each.label), "Text"]}
          current={tab}
          label={label}
          onChoose={setTab}
        />
        <Button look="quiet icon" aria-label="Close the editor" onClick={onClose}>
          <Cross />
        </Button>
      </div>
      <div className="editor-panel" role="tabpanel" id={`${id}-panel`} aria-labelledby={`${id}-${tab}`}>
        {!page ? (
          <TextTab text={text} onText={onText} />
        ) : (
          <>
            <FormTab
              key={page.tables.join()}
              schema={schema}
              page={page}
              document={scenario.document}
              apply={apply}
            />
            <label className="editor-when">
              <input
                type="checkbox"
                role="switch"
                checked={midRun}
                aria-checked={midRun}
                onChange={(event) => setMidRun(event.target.checked)}
              />
              <span>Apply from the playhead ({playhead})</span>
              <span className="editor-help">
                {midRun
                  ? "The run without this change stays in the chart."
                  : "Off: a change applies to the whole run."}
              </span>
            </label>
          </>
        )}
      </div>
    </section>
  );
}
