// What the scenario asks and assumes, and for a recording what it holds and what to do about it.
import type { TraceView } from "../../engine/generated";
import { edit } from "../../state/actions";
import { useExplorer } from "../../state/explorer";
import { type Picture, useSession } from "../../state/session";
import { useAnswer } from "../../state/useAnswer";
import { LinkButton } from "../../ui/Button";
import { Prose } from "../../ui/Command";
import { Confirm } from "../../ui/Confirm";
import { count, duration } from "../../ui/format";
import { Commands, Paragraph, Paragraphs } from "../../ui/Paragraph";
import { KeySetting } from "../KeySetting";
import { type PaneProps, useLab } from "../lab";
import { useTraceLabs } from "../traceLabs";
import { Facts } from "./Facts";

function OtherLabs({ picture }: { picture: Picture }) {
  return useTraceLabs()
    .filter(({ id }) => id !== picture.entry.id)
    .map(({ id, name }) => (
      <LinkButton key={id} look="small" onClick={() => edit({ kind: "move_to_lab", lab: id })}>
        Replay it in the {name.toLowerCase()} lab
      </LinkButton>
    ));
}

function Recording({ picture, trace }: { picture: Picture; trace: TraceView }) {
  const sample = useSession((session) => session.samples.find(({ file }) => file === trace.name));
  const { format, samples, samples_with_address } = trace.inspection;
  const facts = {
    Format: format,
    [trace.faults ? "Page faults" : "Samples"]: count(samples),
    "With an address": count(samples_with_address),
    Length: duration(trace.duration_s),
    Threads: count(trace.threads),
    Pages: count(trace.pages),
  };
  return (
    <section>
      <h2>{trace.name}</h2>
      {trace.caution && <Paragraph className="caution small" role="note" text={trace.caution} />}
      {sample && <p className="muted small">{sample.summary}</p>}
      {trace.faults && (
        <p className="muted small">
          Page faults show where pages went and who touched them, not bandwidth or latency.
        </p>
      )}
      <Facts facts={Object.entries(facts)} />
      {trace.fetches > 0 && (
        <KeySetting
          picture={picture}
          name="trace.instructions"
          help={`This trace has ${count(trace.fetches)} of them.`}
          onChange={(value) => edit({ kind: "set", key: "trace.instructions", value })}
        />
      )}
      <OtherLabs picture={picture} />
      {sample && (
        <details>
          <summary>How it was recorded</summary>
          <Paragraph text={sample.method} />
        </details>
      )}
    </section>
  );
}

/** The explorer's verdict on the same trace and machine. It does not depend on the variants on stage. */
function Verdict({ text }: { text: string }) {
  const { answer, halted } = useAnswer({ kind: "verdict", text });
  const verdict = answer?.verdict;
  return (
    <section aria-label="Verdict">
      <h2>What to do</h2>
      <Paragraph
        className={verdict ? undefined : "muted"}
        text={verdict?.text ?? halted ?? "Replaying every policy…"}
      />
      <Commands texts={verdict?.commands ?? []} />
      <Confirm verdict={verdict} />
    </section>
  );
}

export function About({ picture, lane }: PaneProps) {
  const { Summary, hint } = useLab();
  const { scenario } = picture;
  // The runs on stage come first.
  const compared = useSession((session) => session.comparison?.text);
  const revision = useExplorer((explorer) => explorer.revision);
  const { trace, question, title, note } = scenario;
  const warnings = [...new Set([...scenario.warnings, ...(trace?.inspection.warnings ?? [])])].filter(
    (each) => each !== trace?.caution,
  );
  return (
    <>
      {trace && scenario.lab === "placement" && compared && <Verdict key={revision} text={compared} />}
      {trace && <Recording picture={picture} trace={trace} />}
      <section>
        {!trace && (
          <h2>
            <Prose glossed text={question || title} />
          </h2>
        )}
        {note && !trace && <Paragraph className="small" glossed text={note} />}
        <p className="muted small">{hint(picture)}</p>
        {note && trace && (
          <details>
            <summary>About this workload</summary>
            <Paragraph text={note} />
          </details>
        )}
        {warnings.length > 0 && (
          <details open={trace !== null}>
            <summary>Assumptions and warnings ({warnings.length})</summary>
            <Paragraphs texts={warnings} />
          </details>
        )}
      </section>
      {Summary && <Summary picture={picture} lane={lane} />}
    </>
  );
}
