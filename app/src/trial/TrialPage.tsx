// What `numalab try` measured: the outcome, and a row for each placement.
import { useTrial } from "../state/trial";
import { Command } from "../ui/Command";
import { Paragraph, Paragraphs } from "../ui/Paragraph";
import { OpenButton } from "../workbench/FileInput";
import { Results } from "./Results";
import "./trial.css";

function NothingOpen() {
  return (
    <main className="page">
      <div className="trial">
        <header>
          <h1>Timings of a program under each policy</h1>
          <p>
            This page charts the file that this command writes on your host. A link to this page does not
            contain the file, so choose it here.
          </p>
          <Command text="numalab try -o timings.json -- ./app" />
          <p>
            <OpenButton className="button primary">Choose the file</OpenButton>
          </p>
        </header>
      </div>
    </main>
  );
}

export default function TrialPage() {
  const opened = useTrial((state) => state.opened);
  if (!opened) return <NothingOpen />;
  const { name, trial } = opened;
  // A failure stands in its own row.
  const warnings = trial.warnings.filter(({ kind }) => kind !== "failed");
  return (
    <main className="page">
      <div className="trial">
        <header>
          <p className="muted">
            {name} · timings of <code>{trial.command}</code>
          </p>
          <h1>{trial.title}</h1>
          <Paragraph text={trial.text} />
          {trial.commands.map((text) => (
            <div key={text} className="trial-keep">
              <span className="muted">To use the winning policy, start the program this way:</span>
              <Command text={text} />
            </div>
          ))}
        </header>
        <Results trial={trial} />
        {warnings.length > 0 && (
          <section className="trial-warnings" aria-label="Warnings">
            <h2>Keep in mind</h2>
            <Paragraphs texts={warnings.map(({ text }) => text)} />
          </section>
        )}
      </div>
    </main>
  );
}
