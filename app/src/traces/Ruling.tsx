// The verdict at the head of the explorer, with the command to run where there is just one.
import type { Action, ActionKind, Finding, Outcome, Verdict } from "../engine/generated";
import { useExplorer } from "../state/explorer";
import { Button } from "../ui/Button";
import { Command, Prose } from "../ui/Command";
import { capitalised, percent } from "../ui/format";
import { Statement } from "../workbench/Basis";
import { placeOf } from "./place";

const TITLES: Record<Outcome, string> = {
  change: "Change the placement",
  leave: "Leave it as it is",
  does_not_fit: "Does not fit",
  too_close: "Too close to call",
  cannot_tell: "Cannot tell",
};

const MOVES: Partial<Record<ActionKind, string>> = {
  move_threads: "Move the threads",
  move_memory: "Move the memory",
  move_both: "Move the threads and memory to one node",
};

function titleOf({ outcome, actions: [first, ...others], predictions }: Verdict): string {
  if (!first) return TITLES[outcome];
  if (others.length > 0) return `Make ${others.length + 1} changes`;
  return MOVES[first.kind] ?? `Try ${predictions.find(({ policy }) => policy === first.policy)?.label}`;
}

function ShowCommands() {
  return <Button onClick={() => useExplorer.setState({ tab: "decide" })}>Show the commands</Button>;
}

function Remedy({ label, action, cost }: { label: string; action: Action; cost: string }) {
  const { title, gain, commands } = action;
  return (
    <li>
      <p>
        <strong>{label}</strong> <Prose text={title} />{" "}
        {gain && (
          <span className="better">
            {percent(gain.pct)} less {cost}
          </span>
        )}
      </p>
      {commands.length > 1 ? <ShowCommands /> : commands[0] && <Command text={commands[0]} />}
    </li>
  );
}

interface Props {
  verdict: Verdict;
  findings: Finding[];
}

/** The line to fix, and the setting that helps until it is fixed. */
function Fix({ verdict: { cause, text, actions, cost }, findings }: Props) {
  const isDeciding = useExplorer((explorer) => explorer.tab === "decide");
  const place = placeOf(findings.find(({ kind }) => kind === "serial_first_touch"));
  return (
    <>
      <h1>Fix {place ?? "the code"}</h1>
      <Statement basis="modelled" text={cause ?? text} />
      {!isDeciding && (
        <ul className="remedies">
          {actions.slice(0, 2).map((action) => (
            <Remedy
              key={action.title}
              label={action.kind === "fix_code" ? "The fix:" : "Until then:"}
              action={action}
              cost={cost}
            />
          ))}
        </ul>
      )}
    </>
  );
}

export function Ruling({ verdict, findings }: Props) {
  const { outcome, text, actions } = verdict;
  const isDeciding = useExplorer((explorer) => explorer.tab === "decide");
  if (actions[0]?.kind === "fix_code") return <Fix verdict={verdict} findings={findings} />;
  const [only] = actions.length === 1 && actions[0]?.commands.length === 1 ? actions[0].commands : [];
  // Each of several actions has its own panel, with its figures.
  const summary =
    actions.length > 1
      ? actions
          .slice(0, 3)
          .map(({ title }) => title)
          .join(" ")
      : text;
  return (
    <>
      <h1>{titleOf(verdict)}</h1>
      <Statement
        basis="modelled"
        text={capitalised(summary.replace(new RegExp(`^${TITLES[outcome]}[:.] `), ""))}
      />
      {only && <Command text={only} />}
      {!only && actions.length > 0 && !isDeciding && <ShowCommands />}
    </>
  );
}
