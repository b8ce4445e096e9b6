// The scenario as forms built from its schema, or as text.

import { useCallback, useId, useLayoutEffect, useRef, useState } from "react";
import { applyEdits, playheadForEdit } from "../state/actions";
import { useClock } from "../state/clock";
import type { Picture } from "../state/session";
import { useView } from "../state/view";
import { Button } from "../ui/Button";
import { moment } from "../ui/format";
import type { Change } from "./changes";
import { useDraft } from "./draft";
import { Cross } from "./Fields";
import { FormTab } from "./FormTab";
import type { FormPage } from "./form";
import { Tabs } from "./Tabs";
import { TextTab } from "./TextTab";
import "./editor.css";

interface Props {
  picture: Picture;
  pages: [FormPage, ...FormPage[]];
}

/** The forms are large, so while playing they hear of whole seconds only. */
const useCalmPlayhead = () =>
  useClock(({ playing, time, duration }) => {
    if (!playing) return playheadForEdit();
    return duration >= 10 ? Math.floor(time) : Number(time.toPrecision(2));
  });

/** A function that keeps its identity while the playhead moves. Without `atS`, changes hold from the start. */
function useApply(atS: number | undefined) {
  const latest = useRef(atS);
  useLayoutEffect(() => {
    latest.current = atS;
  });
  return useCallback((changes: Change[]) => {
    const at_s = latest.current;
    return applyEdits(
      changes.map((change) =>
        at_s === undefined ? { kind: "set", ...change } : { kind: "set_from", ...change, at_s },
      ),
    );
  }, []);
}

const close = () => useView.setState({ side: "inspector" });

export default function ScenarioEditor({ picture: { text, scenario, entry }, pages }: Props) {
  const playheadS = useCalmPlayhead();
  const span = useClock((state) => state.duration);
  const id = useId();
  const refused = useDraft((draft) => draft.problem !== null);
  const [tab, setTab] = useState(refused ? "Text" : pages[0].label);
  const [midRun, setMidRun] = useState(false);
  const apply = useApply(midRun ? playheadS : undefined);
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
        <Button look="quiet icon" aria-label="Close the editor" onClick={close}>
          <Cross />
        </Button>
      </div>
      <div className="editor-panel" role="tabpanel" id={`${id}-panel`} aria-labelledby={`${id}-${tab}`}>
        {!page ? (
          <TextTab text={text} />
        ) : (
          <>
            <FormTab
              key={page.tables.join()}
              schema={entry.schema}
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
              <span>Apply from the playhead ({moment(playheadS, span)})</span>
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
