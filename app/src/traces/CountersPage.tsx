// Counters played as traffic, or a snapshot of placement.
import type { Traffic } from "../engine/generated";
import type { Counted } from "../state/explorer";
import { Paragraph } from "../ui/Paragraph";
import { Transport } from "../workbench/Transport";
import { Figures } from "./Figures";
import { Panel, Plot } from "./Panel";
import { SourceChoice } from "./SourceChoice";
import { Timeline } from "./views/Timeline";
import { TrafficStage } from "./views/TrafficStage";
import { useTraffic } from "./views/useTraffic";

function Playing({ traffic, floats }: { traffic: Traffic; floats: Float32Array }) {
  const played = useTraffic(traffic, floats);
  return (
    <>
      <TrafficStage played={played} />
      <Panel title="Timeline" area="over-time" head={<Transport />} basis="measured">
        <Plot>{(size) => <Timeline played={played} size={size} />}</Plot>
      </Panel>
    </>
  );
}

export function CountersPage({ counted: { view, floats, warnings } }: { counted: Counted }) {
  const [first, ...others] = view.findings;
  return (
    <div className="explorer">
      <main className="bench counters">
        <div className="sentence">
          <SourceChoice />
        </div>
        <section className="ruling" aria-label="Summary">
          <h1>{view.traffic ? "Measured traffic" : "Measured counts"}</h1>
          {first && <Paragraph text={first} />}
        </section>
        {view.traffic && <Playing traffic={view.traffic} floats={floats} />}
        {[...view.tables.entries()].map(([at, table]) => (
          <Figures key={at} table={table} />
        ))}
      </main>
      <aside className="evidence" aria-label="Findings">
        <h2>What this file can tell</h2>
        {[`This is ${view.tool}.`, ...others, ...warnings].map((text) => (
          <Paragraph key={text} text={text} />
        ))}
        <p>
          <strong>It cannot tell</strong> which thread uses which page, so no policy can be replayed on it.
          For advice, drop a trace from <code>numalab record</code> or <code>perf mem record</code>.
        </p>
      </aside>
    </div>
  );
}
