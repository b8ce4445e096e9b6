// A trace from after the change, beside the one from before and the prediction.
import type { Verdict } from "../../engine/generated";
import { type Recording, useExplorer } from "../../state/explorer";
import { sampleSource } from "../../state/files";
import { openLater } from "../../state/opening";
import { useSession } from "../../state/session";
import { useAnswer } from "../../state/useAnswer";
import { quantity } from "../../ui/format";
import { Basis } from "../../workbench/Basis";
import { OpenButton } from "../../workbench/FileInput";
import { Panel, Source } from "../Panel";
import { Waiting } from "../Waiting";
import { advisedRow } from "./WhatIf";

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

function Contrast({ text, after, policy }: { text: string; after: string; policy: string | null }) {
  const asking = useAnswer({ kind: "contrast", text, after, policy });
  const contrast = asking.answer?.contrast;
  if (!contrast) return <Waiting label="Going through the later trace" asking={asking} />;
  return (
    <>
      <p>{contrast.text}</p>
      <div className="scrolled" ref={reveal}>
        <table className="numbers">
          <thead>
            <tr>
              <th className="left">Figure</th>
              <th>
                Before, <Source basis="measured" />
              </th>
              <th>
                Predicted, <Source basis="modelled" />
              </th>
              <th>
                After, <Basis basis={contrast.after_simulated ? "modelled" : "measured"} />
              </th>
            </tr>
          </thead>
          <tbody>
            {contrast.rows.map(({ label, unit, before, predicted, after: later }) => (
              <tr key={label}>
                <th scope="row">{label}</th>
                <td>{quantity(before, unit)}</td>
                <td>
                  {predicted === null ? (
                    <span className="muted">not predicted</span>
                  ) : (
                    quantity(predicted, unit)
                  )}
                </td>
                <td>{quantity(later, unit)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p className="muted small">
        Before is as sampled, and so differs a little from the model’s replay of it.
      </p>
    </>
  );
}

export function BeforeAndAfter({ recording, verdict }: { recording: Recording; verdict: Verdict }) {
  const later = useExplorer((explorer) => explorer.later);
  const samples = useSession((session) => session.samples);
  const sample = samples.find(
    ({ file }) => file === samples.find((own) => own.file === recording.trace.name)?.later,
  );
  const head = (
    <>
      <h2>Before and after</h2>
      <div className="tools">
        {later && (
          <label className="muted">
            {later.name} was recorded under{" "}
            <select
              className="select"
              value={later.policy ?? advisedRow(verdict) ?? ""}
              onChange={(event) => useExplorer.setState({ later: { ...later, policy: event.target.value } })}
            >
              <option value="">another change</option>
              {verdict.predictions
                .filter(({ standing }) => standing !== "today")
                .map(({ policy, label }) => (
                  <option key={policy} value={policy}>
                    {label}
                  </option>
                ))}
            </select>
          </label>
        )}
        {sample && !later && (
          <button
            type="button"
            className="button"
            onClick={() => openLater(sample.file, sampleSource(sample))}
          >
            {sample.title}
          </button>
        )}
        <OpenButton className="button" onFile={(file) => openLater(file.name, async () => file)}>
          Choose a later trace
        </OpenButton>
      </div>
    </>
  );
  return (
    <Panel title="Before and after" area="contrast" head={head}>
      {later ? (
        <Contrast text={recording.text} after={later.text} policy={later.policy} />
      ) : (
        <p className="muted">
          Make the change on one host, record it in the same way, and set the result beside the prediction.
        </p>
      )}
    </Panel>
  );
}
