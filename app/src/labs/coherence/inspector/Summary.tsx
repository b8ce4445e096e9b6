// The variant in focus: what it promises, and the first things that go wrong under it.
import { useView } from "../../../state/view";
import { Button } from "../../../ui/Button";
import { duration, known, number } from "../../../ui/format";
import { Basis } from "../../../workbench/Basis";
import { type Fact, Facts } from "../../../workbench/inspector/Facts";
import { Steps } from "../../../workbench/inspector/Steps";
import { type PaneProps, usePaneView } from "../../../workbench/lab";
import { useSafeguardsOff } from "../controls/Safeguards";
import { kindOf, lacksWrites, useSetup } from "../setup";
import { StepList } from "../steps";
import { ANOMALIES, bounded, NO_BOUND } from "../wording";

export function Summary(pane: PaneProps) {
  const { picture, lane } = pane;
  const { workload, quiesces, period_s } = useSetup(lane);
  const off = useSafeguardsOff(pane);
  const view = usePaneView(picture).id;
  const { metrics, coherence } = lane.run.result;
  if (!coherence || lacksWrites(picture)) return null;
  const { anomalies, replication_factor } = coherence;
  const facts: Fact[] = [
    ["Staleness bound", known(metrics.staleness_bound_s) ? duration(metrics.staleness_bound_s) : NO_BOUND],
    [
      "Oldest stale read",
      metrics.max_staleness_s ? bounded(picture, duration)(metrics.max_staleness_s) : "none seen",
    ],
  ];
  // Work that is scaled down has a period to suit.
  if (quiesces)
    facts.unshift([
      "Period",
      duration(period_s),
      "How often each socket drops the stale data from its cache.",
    ]);
  if (known(replication_factor))
    facts.push([
      "Copies per vertex",
      number(replication_factor),
      "On how many sockets each vertex of the graph is kept, on average.",
    ]);
  return (
    <section aria-label="Findings">
      {kindOf(picture) === "pagerank" && view !== "sockets" && (
        <Button look="to-study" onClick={() => useView.setState({ view: "sockets" })}>
          Find where BI takes the lead
        </Button>
      )}
      <h2>Under {lane.variant.label}</h2>
      <p className="muted small">
        {workload}. Counts and times are <Basis basis="modelled" />.
      </p>
      <Facts facts={facts} />
      {off.length > 0 && <p className="caution small">Safeguards off: {off.join(", ").toLowerCase()}.</p>}
      <StepList lane={lane} />
      {anomalies.length > 0 && coherence.steps.length === 0 && (
        <>
          <h3>First error of each kind</h3>
          <Steps
            events={anomalies.map(({ kind, time_s, text }) => ({
              time_s,
              title: ANOMALIES[kind],
              reason: text,
            }))}
          />
        </>
      )}
    </section>
  );
}
