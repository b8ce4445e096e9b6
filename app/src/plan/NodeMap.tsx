// The host under one option: each node's threads, memory and load, by socket.
import type { PlanNode, PlanOption } from "../engine/generated";
import { nodeColour } from "../theme/palette";
import { bytes, percent, plural } from "../ui/format";

/** With more nodes, the cards are smaller. */
const MOST_LARGE_CARDS = 4;
/** With more, they leave out their words. */
const MOST_WORDY_CARDS = 8;
const LOAD_COLOURS = 5;

const loadColour = (pct: number) =>
  `var(--load-${Math.min(LOAD_COLOURS - 1, Math.floor((pct * LOAD_COLOURS) / 100))})`;

function Meter({
  label,
  figure,
  pct,
  colour,
}: {
  label: string;
  figure: string;
  pct: number | null;
  colour: string;
}) {
  return (
    <div className="plan-meter" title={`${label}: ${figure}`}>
      <span className="muted">{label}</span> <span>{figure}</span>
      {pct !== null && (
        <i aria-hidden>
          <b style={{ width: `${Math.min(100, pct)}%`, background: colour }} />
        </i>
      )}
    </div>
  );
}

function Card({ node, index }: { node: PlanNode; index: number }) {
  const { id, cpus, threads, memory_bytes: size, held_bytes: held, busy_pct: busy } = node;
  const colour = nodeColour(index);
  return (
    <li data-idle={threads === 0 && !held}>
      <strong>
        <span style={{ background: colour }} aria-hidden /> Node {id}
      </strong>
      <Meter
        label="threads"
        figure={cpus ? String(threads) : "no CPUs"}
        pct={cpus && (100 * threads) / cpus}
        colour={colour}
      />
      <Meter
        label="memory"
        figure={size === 0 ? "no memory" : held ? bytes(held) : "nothing"}
        pct={size === null ? null : size && (100 * (held ?? 0)) / size}
        colour={colour}
      />
      {busy !== null && (
        <Meter label="bandwidth" figure={percent(busy)} pct={busy} colour={loadColour(busy)} />
      )}
    </li>
  );
}

export function NodeMap({ option: { nodes, link_busy_pct: link } }: { option: PlanOption }) {
  const sockets = [...new Set(nodes.map(({ socket }) => socket))];
  const groups = sockets.map((socket) => (
    <ul key={socket} aria-label={`Socket ${socket}`}>
      {nodes.map((node, index) => node.socket === socket && <Card key={node.id} node={node} index={index} />)}
    </ul>
  ));
  const isBare = nodes.length > MOST_WORDY_CARDS;
  const isPair = sockets.length === 2 && !isBare;
  const wire = link !== null && (
    <div key="link" className="plan-link">
      <Meter
        label={isPair ? "link" : "busiest link"}
        figure={percent(link)}
        pct={link}
        colour={loadColour(link)}
      />
    </div>
  );
  return (
    <figure
      className="plan-map"
      aria-label={`${plural(nodes.length, "node")} under this option`}
      data-pair={isPair}
      data-bare={isBare}
      data-dense={nodes.length > MOST_LARGE_CARDS}
    >
      {isPair ? [groups[0], wire, groups[1]] : [...groups, wire]}
      <figcaption className="muted">
        The bars show how much of each node’s CPUs, memory and memory bandwidth the workload uses.
      </figcaption>
    </figure>
  );
}
