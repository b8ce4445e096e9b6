// What the trace shows, and then what it can tell. Each finding selects its evidence.

import type { ReactNode } from "react";
import type { Ability, Finding, Overview } from "../engine/generated";
import { clock } from "../state/clock";
import { focusKey, useExplorer } from "../state/explorer";
import { itemAt } from "../state/items";
import { useSession } from "../state/session";
import { Prose } from "../ui/Command";
import { Paragraphs } from "../ui/Paragraph";
import { FactList, useCommonBasis } from "./Panel";

/** Keeps a number and its unit on one line. */
const unbroken = (text: string) => text.replace(/(\d) ([nµm]?s|[KMGT]i?B)\b/g, "$1\u00a0$2");

function Found({ finding: { title, text, evidence, table }, mark }: { finding: Finding; mark: ReactNode }) {
  const shown = useExplorer(
    (now) => now.tab === "explore" && now.table === table && focusKey(now.focus) === focusKey(evidence),
  );
  const show = () => {
    useExplorer.setState({ tab: "explore", focus: evidence, table });
    const { from_s, to_s } = evidence.part;
    if (from_s !== undefined && to_s !== undefined) clock.seek((from_s + to_s) / 2);
    document.querySelector(".explore")?.scrollIntoView({ block: "nearest" });
  };
  return (
    <li>
      <button
        type="button"
        aria-pressed={shown}
        title="Select the samples behind this finding"
        onClick={show}
      >
        <strong>
          <Prose text={title} />
        </strong>
        <span>
          <Prose text={unbroken(text)} /> {mark}
        </span>
      </button>
    </li>
  );
}

function Abilities({ label, abilities }: { label: string; abilities: Ability[] }) {
  if (abilities.length === 0) return null;
  return (
    <p>
      <strong>{label}</strong> {abilities.map(({ text }) => text).join("; ")}.
    </p>
  );
}

export function Findings({
  overview: { name, damage, facts, abilities, assumptions, findings, no_findings },
}: {
  overview: Overview;
}) {
  const sample = useSession(({ samples }) => samples.find(({ file }) => file === name));
  const [ofFacts, ofFindings] = [useCommonBasis(facts), useCommonBasis(findings)];
  return (
    <aside className="evidence" aria-label="Findings">
      <h2>Findings</h2>
      {damage.map((text) => (
        <p key={text} className="caution" role="note">
          {text}
        </p>
      ))}
      {findings.length === 0 && <p className="muted">{no_findings}</p>}
      {ofFindings.note}
      <ul>
        {findings.map((finding) => (
          <Found key={finding.title + finding.text} finding={finding} mark={ofFindings.mark(finding.basis)} />
        ))}
      </ul>
      <section aria-label="What this trace can tell">
        <h2>What this trace can tell</h2>
        <FactList
          facts={facts.map(({ label, value, meaning }) => [label, value, meaning ?? undefined])}
          mark={(at) => ofFacts.mark(itemAt(facts, at).basis)}
        />
        {ofFacts.note}
        <Abilities label="It can tell" abilities={abilities.filter(({ able }) => able)} />
        <Abilities label="It cannot tell" abilities={abilities.filter(({ able }) => !able)} />
        {assumptions.length > 0 && (
          <details>
            <summary>What was assumed ({assumptions.length})</summary>
            <Paragraphs texts={assumptions} />
          </details>
        )}
        {sample && (
          <details>
            <summary>About this sample</summary>
            <p>{sample.story ?? sample.summary}</p>
            <p>{sample.method}</p>
          </details>
        )}
      </section>
    </aside>
  );
}
