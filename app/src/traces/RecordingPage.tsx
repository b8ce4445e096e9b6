import type { Overview } from "../engine/generated";
import { type Recording, useExplorer } from "../state/explorer";
import { saveBlob } from "../state/files";
import { useTables } from "../state/opening";
import { report } from "../state/session";
import { useAnswer } from "../state/useAnswer";
import { openDialog, useView } from "../state/view";
import { Button } from "../ui/Button";
import { Segmented } from "../ui/Segmented";
import { SideToggle } from "../workbench/SideToggle";
import { SimulatedNote } from "../workbench/SimulatedNote";
import { Decide } from "./decide/Decide";
import { ReportDialog } from "./decide/ReportDialog";
import { Findings } from "./Findings";
import { Simulated } from "./Panel";
import { Ruling } from "./Ruling";
import { SourceChoice } from "./SourceChoice";
import { Explore } from "./views/Explore";
import { Waiting } from "./Waiting";

const TABS = [
  { id: "explore" as const, label: "Explore" },
  { id: "decide" as const, label: "Decide" },
];

function Examination({ recording, overview }: { recording: Recording; overview: Overview }) {
  const asking = useAnswer({ kind: "verdict", text: recording.text });
  const verdict = asking.answer?.verdict;
  const tab = useExplorer((explorer) => explorer.tab);
  return (
    <>
      <section className="ruling" aria-label="Verdict" aria-live="polite">
        {verdict ? (
          <Ruling verdict={verdict} findings={overview.findings} />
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

function SaveRecording({ name }: { name: string }) {
  const file = useExplorer((explorer) => explorer.unsaved);
  if (file?.name !== name) return null;
  const save = () => saveBlob(name, "data", file).catch(report("The recording could not be saved"));
  return <Button onClick={save}>Save the recording</Button>;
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
              <SaveRecording name={recording.trace.name} />
              {table && (
                <Button look="quiet" onClick={() => useTables.setState({ asking: table })}>
                  Columns
                </Button>
              )}
              <Button look="quiet" onClick={() => openDialog("report")}>
                Export a report
              </Button>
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
              <Waiting label="Analysing the samples" asking={asking} />
            </div>
          )}
        </main>
        {overview && side && <Findings overview={overview} />}
      </div>
      {dialog === "report" && <ReportDialog recording={recording} />}
    </Simulated>
  );
}
