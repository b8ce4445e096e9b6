import type { TrialResult } from "../engine/generated";
import { nodeColour } from "../theme/palette";
import { bytes, percent, UNKNOWN } from "../ui/format";

/** A part of the bar below this share is too narrow for its node's id, and below the second for its share. */
const [ID_PCT, SHARE_PCT] = [6, 22];
/** From here on there is room to say that the id is a node's. */
const WORD_PCT = 48;

/** Where a program's memory lay, as one bar with a part for each node. */
export function Memory({ nodes, byNode }: { nodes: number[]; byNode: TrialResult["bytes_by_node"] }) {
  if (!byNode) return <p className="muted">{UNKNOWN}</p>;
  const total = nodes.reduce((sum, id) => sum + (byNode[id] ?? 0), 0);
  const parts = nodes
    .map((id, index) => ({ id, index, pct: (100 * (byNode[id] ?? 0)) / total }))
    .filter(({ pct }) => pct >= 0.5);
  const shares = parts.map(({ id, pct }) => `${percent(pct)} on node ${id}`).join(", ");
  return (
    <div className="trial-memory">
      <div role="img" aria-label={shares} title={shares}>
        {parts.map(({ id, index, pct }) => (
          <span key={id} style={{ flexGrow: pct, borderColor: nodeColour(index) }}>
            {pct >= SHARE_PCT
              ? `${pct >= WORD_PCT ? "node " : ""}${id}: ${percent(pct)}`
              : pct >= ID_PCT && id}
          </span>
        ))}
      </div>
      <small>
        {bytes(total)} on {parts.length === 1 ? `node ${parts[0]?.id}` : `${parts.length} nodes`}
      </small>
    </div>
  );
}
