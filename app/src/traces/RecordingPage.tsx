import type { ActionKind, Outcome, Overview, Verdict } from "../engine/generated";
import { type Recording, useExplorer } from "../state/explorer";
import { useTables } from "../state/opening";
import { useAnswer } from "../state/useAnswer";
import { useView } from "../state/view";
import { Command, Prose } from "../ui/Command";
import { capitalised } from "../ui/format";
import { Segmented } from "../ui/Segmented";
import { SideToggle } from "../workbench/SideToggle";
import { SimulatedNote } from "../workbench/SimulatedNote";
import { Decide } from "./decide/Decide";
import { ReportDialog } from "./decide/ReportDialog";
import { Findings } from "./Findings";
import { Simulated } from "./Panel";
import { SourceChoice } from "./SourceChoice";
import { Explore } from "./views/Explore";
import { Waiting } from "./Waiting";

const TITLES: Record<Outcome, string> = {
  change: "Change the placement",
  leave: "Leave it",
  does_not_fit: "Does not fit",
  too_close: "Too close to call",
  cannot_tell: "Cannot tell",
};

const TABS = [
  { id: "explore" as const, label: "Explore" },
  { id: "decide" as const, label: "Decide" },
];

const MOVES: Partial<Record<ActionKind, string>> = {
  move_threads: "Move the threads",
  move_memory: "Move the memory",
  move_both: "Bring it to one node",
};

function titleOf({ outcome, actions: [first, ...others], predictions }: Verdict): string {
  if (!first) return TITLES[outcome];
  if (others.length > 0) return `Make ${others.length + 1} changes`;
  return MOVES[first.kind] ?? `Try ${predictions.find(({ policy }) => policy === first.policy)?.label}`;
}

function Ruling({ verdict }: { verdict: Verdict }) {
  const { outcome, text, actions } = verdict;
  const isDeciding = useExplorer((explorer) => explorer.tab === "decide");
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
      <p>
        <Prose text={capitalised(summary.replace(new RegExp(`^${TITLES[outcome]}[:.] `), ""))} />{" "}
        <span className="tag">modelled</span>
      </p>
      {only && <Command text={only} />}
      {!only && actions.length > 0 && !isDeciding && (
        <button type="button" className="button" onClick={() => useExplorer.setState({ tab: "decide" })}>
          Show the commands
        </button>
      )}
    </>
  );
}

function Examination({ recording, overview }: { recording: Recording; overview: Overview }) {
  const asking = useAnswer({ kind: "verdict", text: recording.text });
  const verdict = asking.answer?.verdict;
  const tab = useExplorer((explorer) => explorer.tab);
  return (
    <>
      <section className="ruling" aria-label="Verdict" aria-live="polite">
        {verdict ? (
          <Ruling verdict={verdict} />
        ) : (
          <>
            <h1>{overview.findings[0]?.title ?? overview.name}</h1>
            <Waiting label="Replaying every policy" asking={asking} />
          </>
        )}
      </section>
      {tab === "explore" && <Explore recording={recording} overview={overview} />}
      {tab === "decide" && verdict && <Decide recording={recording} verdict={verdict} />}
    </>
  );
}

export function RecordingPage({ recording }: { recording: Recording }) {
  const asking = useAnswer({ kind: "overview", text: recording.text });
  const overview = asking.answer?.overview;
  const tab = useExplorer((explorer) => explorer.tab);
  const table = useTables(({ latest }) => (latest?.file.name === recording.trace.name ? latest : undefined));
  const { dialog, side } = useView();
  return (
    <Simulated value={recording.trace.simulated}>
      <div className="explorer">
        <main className="bench">
          <div className="sentence">
            <SourceChoice />
            <SimulatedNote trace={recording.trace} />
            <div className="tools">
              {table && (
                <button
                  type="button"
                  className="button quiet"
                  onClick={() => useTables.setState({ asking: table })}
                >
                  Columns
                </button>
              )}
              <button
                type="button"
                className="button quiet"
                onClick={() => useView.setState({ dialog: "report" })}
              >
                Export a report
              </button>
              <Segmented
                label="Step"
                options={TABS}
                value={tab}
                onChange={(next) => useExplorer.setState({ tab: next })}
              />
              <SideToggle />
            </div>
          </div>
          {overview ? (
            <Examination recording={recording} overview={overview} />
          ) : (
            <div className="empty">
              <h1>{recording.trace.name}</h1>
              <Waiting label="Going through the samples" asking={asking} />
            </div>
          )}
        </main>
        {overview && side && <Findings overview={overview} />}
      </div>
      {dialog === "report" && <ReportDialog recording={recording} />}
    </Simulated>
  );
}
