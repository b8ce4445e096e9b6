// PageRank's answer, for each lab that runs it: the vertices with the highest ranks.
import { max } from "d3";
import type { Lane } from "../../state/session";
import { DataTable } from "../../ui/DataTable";
import type { PaneViewProps } from "../lab";
import { ScrollingBody, Sheet, Unavailable } from "./Sheet";
import "./ranks.css";

/** A vertex's id or name, and its rank. Highest first. */
type TopVertices = [number | string, number][];

const DECIMALS = 6;

function RanksKey() {
  return (
    <p>
      PageRank gives a vertex a high rank if vertices with high ranks link to it. All ranks add up to 1. These
      are the highest at the end of the run, computed from the graph itself.
    </p>
  );
}

export function Ranks({ picture, lane, topOf }: PaneViewProps & { topOf: (lane: Lane) => TopVertices }) {
  const top = topOf(lane);
  if (top.length === 0) return <Unavailable>This run stopped before it had ranked the graph.</Unavailable>;
  const highest = max(picture.lanes.flatMap(topOf), ([, rank]) => rank) ?? 1;
  return (
    <Sheet>
      <ScrollingBody>
        <DataTable
          className="ranks"
          aria-label="Highest final ranks"
          rows={top}
          columns={[
            {
              head: "Vertex",
              cell: ([vertex]) => vertex,
              attributes: ([vertex]) => ({ className: "clipped", title: String(vertex) }),
            },
            {
              head: "Final rank",
              cell: ([, rank]) => (
                <>
                  {rank.toFixed(DECIMALS)}
                  <i style={{ width: `calc((100% - 6em) * ${rank / highest})` }} />
                </>
              ),
            },
          ]}
        />
      </ScrollingBody>
    </Sheet>
  );
}

/** All of the view but the lab's own way to its ranks. */
export const RANKS_VIEW = { id: "ranks", label: "Ranks", Key: RanksKey, tellsFailure: true };
