// The linked views of the selection.
import { useEffect, useState } from "react";
import { NodeMatrix } from "../../charts/NodeMatrix";
import type { Answer } from "../../engine/client";
import type { Exploration, Overview } from "../../engine/generated";
import { clock, useClock } from "../../state/clock";
import { type Recording, refocus, useExplorer } from "../../state/explorer";
import type { Selection } from "../../state/selection";
import { known } from "../../ui/format";
import { Segmented } from "../../ui/Segmented";
import { Transport } from "../../workbench/Transport";
import { Panel, Plot } from "../Panel";
import { HeatKey, HeatMap } from "./HeatMap";
import { PeriodFields } from "./PeriodFields";
import { SelectionBar } from "./SelectionBar";
import { SourceCode } from "./SourceCode";
import { Sources } from "./Sources";
import { Tables } from "./Tables";
import { type Period, Timeline } from "./Timeline";
import { TrafficStage } from "./TrafficStage";
import { useTraffic } from "./useTraffic";
import { useViews } from "./useViews";

/** A selected period plays over and over. */
function useLoop(period: Period | undefined): void {
  const [from, to] = period ?? [];
  useEffect(() => {
    if (from === undefined || to === undefined) return;
    const end = Math.min(to, useClock.getState().duration);
    return clock.follow((time) => {
      if (from < end && useClock.getState().playing && (time < from || time >= end)) clock.seek(from);
    });
  }, [from, to]);
}

/** Bare offsets say too little to take the place of the timeline. */
const leadsWithCode = ({ has_code, unnamed_code }: Overview) => has_code && unnamed_code === null;

const DETAILS = [
  { id: "source", label: "Source code" },
  { id: "latency", label: "Latency" },
];

/** The panel beside the tables. It offers a choice only if the trace has both code and latencies. */
function SourceOrLatency({ views, overview }: { views: Exploration; overview: Overview }) {
  const [chosen, setChosen] = useState<string>();
  // A narrow selection may lack what the trace has, and must not take the panel away.
  const [seen, setSeen] = useState({ latencies: false, lines: false });
  const latencies = seen.latencies || views.sources.some(({ spread_ns }) => spread_ns !== null);
  const lines = seen.lines || views.source.length > 0;
  if (latencies !== seen.latencies || lines !== seen.lines) setSeen({ latencies, lines });
  if (!overview.has_code) return <Sources sources={views.sources} />;
  const shown = chosen ?? (latencies && !lines ? "latency" : "source");
  const head = latencies ? (
    <Segmented label="Panel" options={DETAILS} value={shown} onChange={setChosen} />
  ) : undefined;
  return shown === "latency" ? (
    <Sources sources={views.sources} head={head} />
  ) : (
    <SourceCode views={views} unnamed={overview.unnamed_code} head={head} />
  );
}

interface Props {
  answer: Answer<"views">;
  overview: Overview;
}

function Views({ answer: { views, floats }, overview }: Props) {
  const duration = overview.duration_s;
  const played = useTraffic(views.traffic, floats);
  const { part, node, home } = useExplorer((explorer) => explorer.focus);
  const period: Period | undefined =
    (part.from_s ?? part.to_s) === undefined ? undefined : [part.from_s ?? 0, part.to_s ?? duration];
  useLoop(period);
  const pair =
    node === undefined || home === undefined ? undefined : ({ kind: "pair", from: node, to: home } as const);
  const choosePair = (chosen: Selection | undefined) => {
    const fresh =
      chosen?.kind === "pair" && (chosen.from !== node || chosen.to !== home) ? chosen : undefined;
    refocus({}, { node: fresh?.from, home: fresh?.to });
  };
  const { basis } = played.result;
  // The timeline is no surer than its times.
  const ofTimes =
    basis === "unknown" || (basis !== "modelled" && overview.time_basis !== "measured")
      ? overview.time_basis
      : basis;
  const player = (
    <>
      <Transport />
      <PeriodFields period={period} duration={duration} />
    </>
  );
  const tables = (
    <>
      <Tables views={views} overview={overview} />
      <SourceOrLatency views={views} overview={overview} />
    </>
  );
  return (
    <>
      <SelectionBar views={views} />
      {leadsWithCode(overview) && tables}
      <Panel title="Timeline" area="over-time" head={player} basis={ofTimes}>
        <Plot>
          {(size) => (
            <Timeline
              played={played}
              size={size}
              period={period}
              onPeriod={(next) => refocus({ from_s: next?.[0], to_s: next?.[1] })}
            />
          )}
        </Plot>
      </Panel>
      <TrafficStage played={played} home={home} onChoose={(chosen) => refocus({}, { home: chosen })} />
      <Panel
        title="Node to node"
        meaning="Each row is the node whose threads make the accesses, and each column the node whose memory serves them. The diagonal is local, and the rest is remote."
        area="matrix"
        basis={basis}
      >
        <Plot>
          {(size) => (
            <NodeMatrix
              machine={played.machine}
              size={size}
              rates={Float32Array.from(views.matrix.flat(), (pct) => pct ?? Number.NaN)}
              empty={basis === "unknown" ? "Unknown" : "No sample reached memory"}
              selection={pair}
              onChoose={choosePair}
            />
          )}
        </Plot>
      </Panel>
      <Panel
        title="Pages over time"
        meaning="Time runs from left to right, and addresses from bottom to top. A cell’s colour shows how often those pages were sampled at that time."
        area="heat"
        basis={known(overview.addressed_pct) ? "inferred" : "measured"}
        foot={<HeatKey heat={views.heat} />}
      >
        <Plot>{(size) => <HeatMap heat={views.heat} floats={floats} size={size} />}</Plot>
      </Panel>
      {!leadsWithCode(overview) && tables}
    </>
  );
}

export function Explore({ recording: { text }, overview }: { recording: Recording; overview: Overview }) {
  const { answer, isExact } = useViews(
    text,
    useExplorer((explorer) => explorer.focus),
  );
  return (
    <div className={leadsWithCode(overview) ? "explore with-code" : "explore"} data-exact={isExact}>
      {answer && <Views answer={answer} overview={overview} />}
    </div>
  );
}
