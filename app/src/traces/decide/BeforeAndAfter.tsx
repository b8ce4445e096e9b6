// A trace from after the change, beside the one from before and the prediction.
import { type ReactNode, useEffect, useState } from "react";
import type { Contrast as Comparison, Verdict } from "../../engine/generated";
import { load } from "../../state/actions";
import { type Later, type Recording, useExplorer } from "../../state/explorer";
import { sampleSource } from "../../state/files";
import { openLater } from "../../state/opening";
import { report, useSession } from "../../state/session";
import { useAnswer } from "../../state/useAnswer";
import { Button } from "../../ui/Button";
import { DataTable } from "../../ui/DataTable";
import { known, quantity } from "../../ui/format";
import { Paragraph } from "../../ui/Paragraph";
import { Select } from "../../ui/Select";
import { Basis } from "../../workbench/Basis";
import { OpenButton } from "../../workbench/FileInput";
import { Panel, Source } from "../Panel";
import { Waiting } from "../Waiting";

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

interface Props {
  text: string;
  later: Later;
  verdict: Verdict;
}

function Contrast({ text, later, verdict: { predictions } }: Props) {
  const asking = useAnswer({ kind: "contrast", text, after: later.text, policy: later.policy });
  const contrast = asking.answer?.contrast;
  // Until the user says which change was made, the engine tells it from the later trace.
  const policy = later.policy ?? predictions.find(({ label }) => label === contrast?.policy)?.policy;
  const changes = predictions.filter(({ standing }) => standing !== "today");
  return (
    <>
      <label className="muted">
        {later.name} was recorded after{" "}
        <Select
          options={[
            { id: "", label: "another change" },
            ...changes.map((row) => ({ id: row.policy, label: row.label })),
          ]}
          value={policy ?? ""}
          onChange={(policy) => useExplorer.setState({ later: { ...later, policy } })}
        />
      </label>
      {contrast ? (
        <Figures contrast={contrast} />
      ) : (
        <Waiting label="Analysing the later trace" asking={asking} />
      )}
    </>
  );
}

const headOf = (when: string, basis: ReactNode) => (
  <>
    {when}, {basis}
  </>
);

function Figures({ contrast }: { contrast: Comparison }) {
  const basis = contrast.is_modelled ? "modelled" : "measured";
  const rows = contrast.rows.filter(({ before, after }) => known(before) || known(after));
  return (
    <>
      <Paragraph text={contrast.text} />
      <div className="scrolled" ref={reveal}>
        <DataTable
          className="numbers"
          rows={rows}
          columns={[
            { head: "Figure", className: "left", cell: ({ label }) => label },
            {
              head: headOf("Before", <Source basis={basis} />),
              cell: ({ before, unit }) => quantity(before, unit),
            },
            {
              head: headOf("Predicted", <Source basis="modelled" />),
              cell: ({ predicted, unit }) =>
                predicted === null ? <span className="muted">not predicted</span> : quantity(predicted, unit),
            },
            {
              head: headOf("After", <Basis basis={contrast.after_simulated ? "modelled" : basis} />),
              cell: ({ after, unit }) => quantity(after, unit),
            },
          ]}
        />
      </div>
      <p className="muted small">
        {contrast.is_modelled
          ? "The program was recorded on another machine. Its accesses are real, but the nodes that they would go to are modelled."
          : "“Before” comes straight from the samples, so it differs a little from the model’s replay in the table above."}
      </p>
    </>
  );
}

/** The later trace of a link. A shipped one is fetched, and any other is asked for. */
function AwaitedTrace({ later }: { later: Later }) {
  const [missing, setMissing] = useState<string>();
  useEffect(() => {
    load(later.text).then((outcome) => {
      if (outcome.status === "needs_trace") setMissing(outcome.name);
      else if (useExplorer.getState().later === later)
        useExplorer.setState({ later: { ...later, name: outcome.scenario.trace?.name } });
    }, report("The later trace could not be opened"));
  }, [later]);
  if (!missing) return <p className="muted">Opening the later trace…</p>;
  return (
    <p role="status" ref={reveal}>
      This comparison needs the later trace, {missing}. A browser cannot reopen your files by itself, so
      choose it again with “Choose a later trace”.
    </p>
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
        {sample && !later && (
          <Button onClick={() => openLater(sample.file, sampleSource(sample))}>{sample.title}</Button>
        )}
        {later && (
          <Button look="quiet" onClick={() => useExplorer.setState({ later: null })}>
            End the comparison
          </Button>
        )}
        <OpenButton className="button" onFile={(file) => openLater(file.name, async () => file)}>
          Choose a later trace
        </OpenButton>
      </div>
    </>
  );
  return (
    <Panel title="Before and after" area="contrast" head={head}>
      {later && !later.name ? (
        <AwaitedTrace key={later.text} later={later} />
      ) : later ? (
        <Contrast text={recording.text} later={later} verdict={verdict} />
      ) : (
        <p className="muted">
          Make the change, and record again in the same way. Then choose that trace here, to compare it with
          the prediction.
        </p>
      )}
    </Panel>
  );
}
