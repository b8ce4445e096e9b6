// Latency by data source, as box plots on one scale.
import { extent, scaleLog } from "d3";
import type { ReactNode } from "react";
import type { SourceRow } from "../../engine/generated";
import { refocus, useExplorer } from "../../state/explorer";
import { DataTable } from "../../ui/DataTable";
import { number, percent, quantity } from "../../ui/format";
import { Panel } from "../Panel";

export function Sources({ sources, head }: { sources: SourceRow[]; head?: ReactNode }) {
  const chosen = useExplorer(({ focus }) => focus.source);
  const [low, high] = extent(sources.flatMap(({ spread_ns }) => spread_ns ?? []));
  const x = scaleLog([low ?? 1, Math.max(high ?? 0, 2 * (low ?? 1))], [0, 100]);
  const between = (from: number, to: number) => ({ left: `${x(from)}%`, right: `${100 - x(to)}%` });
  const rows = sources.map((row, source) => ({ ...row, source })).filter(({ samples }) => samples > 0);
  const foot =
    low === undefined
      ? "The trace measured no latencies, so those in the advice are modelled."
      : `Box: 50%. Line: 90%. Log scale, ${number(Math.round(low))} to ${quantity(x.domain()[1], "ns")}.`;
  return (
    <Panel
      title="Latency by data source"
      meaning="Where the sampled accesses found their data, with the mean latency of each source. A nearby cache is another core’s on the same node, and a remote cache is on another node. A pending miss waited for data that was already on its way from memory."
      area="sources"
      head={head}
      basis={low === undefined ? "unknown" : "measured"}
      foot={foot}
    >
      <div className="scrolled">
        <DataTable
          className="numbers"
          rows={rows}
          keyOf={({ source }) => source}
          columns={[
            {
              head: "Served by",
              className: "left",
              cell: ({ source, label }) => (
                <button
                  type="button"
                  aria-pressed={source === chosen}
                  onClick={() => refocus({}, { source: source === chosen ? undefined : source })}
                >
                  {label}
                </button>
              ),
            },
            { head: "Share", cell: ({ share_pct }) => percent(share_pct) },
            { head: "Latency", cell: ({ mean_ns }) => quantity(mean_ns, "ns") },
            {
              head: "Spread",
              meaning:
                "The box holds the middle 50% of the samples’ latencies, and the line 90%. The mark is the median.",
              className: "left",
              attributes: ({ spread_ns }) => ({
                className: "range",
                title: spread_ns?.map((ns) => quantity(ns, "ns")).join(", "),
              }),
              cell: ({ spread_ns }) =>
                spread_ns && (
                  <div>
                    <span className="whisker" style={between(spread_ns[0], spread_ns[4])} />
                    <span className="box" style={between(spread_ns[1], spread_ns[3])} />
                    <span className="middle" style={{ left: `${x(spread_ns[2])}%` }} />
                  </div>
                ),
            },
          ]}
        />
      </div>
    </Panel>
  );
}
