// The host's history in strips. Time without ticks is drawn as a gap, and so is what a tick does not know.
import { pairs, scaleLinear, scaleTime, sum } from "d3";
import { memo } from "react";
import { plotOf, type Strip, Strips } from "../charts/Strips";
import { TableBehind } from "../charts/TableBehind";
import type { Host, Tick } from "../engine/generated";
import { nodeColour } from "../theme/palette";
import { bytes, known, type Maybe, number } from "../ui/format";
import { rem, type Size } from "../ui/useSize";
import { isGapBefore, useLive } from "./store";
import { byteRate, clockTime, day, rate } from "./wording";

function stripsOf({ machine: { nodes } }: Host, ticks: Tick[]): Strip<Tick>[] {
  const byNode = (value: (tick: Tick, node: number) => Maybe) =>
    nodes.map((_, node) => ({ value: (tick: Tick) => value(tick, node), colour: nodeColour(node) }));
  const plain = (value: (tick: Tick) => Maybe) => [{ value, colour: "var(--muted)" }];
  const cores = ({ nodes: figures }: Tick, node: number) =>
    nodes[node]?.cpu_count ? ((figures[node]?.cpu_pct ?? Number.NaN) * nodes[node].cpu_count) / 100 : 0;
  // Faults and accesses do not add up, so only the latest kind is drawn.
  const kind = ticks.findLast(({ process }) => process?.samples)?.process?.samples?.kind;
  const served = ({ process }: Tick, node: number) =>
    process?.samples && process.samples.kind === kind
      ? sum(process.samples.flows, ({ home, per_s }) => (home === nodes[node]?.id ? per_s : 0))
      : null;
  const noun = { faults: "Faults", accesses: "Accesses", timer: "Samples" }[kind ?? "accesses"];
  const optional: Strip<Tick>[] = [
    { label: `${noun}, by node`, layers: byNode(served), wording: rate },
    {
      label: "Memory reads",
      layers: plain(({ sockets }) =>
        sockets.length > 0 ? sum(sockets, (socket) => socket.read_bytes_per_s) : null,
      ),
      wording: byteRate,
    },
    {
      label: "Pages migrated",
      layers: plain(({ balancing }) => balancing.migrated_pages_per_s),
      wording: rate,
    },
  ];
  return [
    { label: "Busy CPUs, by node", layers: byNode(cores), wording: number },
    {
      label: "Memory, by node",
      layers: byNode(({ nodes }, node) => nodes[node]?.memory_used_bytes),
      wording: bytes,
    },
    ...optional
      .filter(({ layers }) => ticks.some((tick) => layers.some(({ value }) => Number(value(tick)) > 0)))
      .slice(0, 1),
  ];
}

const tablesOf = (host: Host, ticks: Tick[]) =>
  stripsOf(host, ticks).map(({ label, layers, wording }) => ({
    title: label,
    head: [
      "Time",
      ...layers.map((_, node) => (layers.length > 1 ? `Node ${host.machine.nodes[node]?.id}` : label)),
    ],
    rows: ticks.map((tick) => [
      clockTime(tick.time_s),
      ...layers.map(({ value }) => value(tick)).map((value) => (known(value) ? wording(value) : null)),
    ]),
  }));

const gapsIn = (ticks: Tick[]) => pairs(ticks).filter(([a, b]) => isGapBefore(b, a.time_s));

interface HistoryProps {
  host: Host;
  ticks: Tick[];
  from: number;
  to: number;
  size: Size;
}

const History = memo(({ host, ticks: all, from, to, size }: HistoryProps) => {
  const ticks = all.filter(({ from_s, time_s }) => time_s > from && from_s < to);
  const plot = plotOf(size);
  const x = scaleLinear([from, to], [plot.x, plot.x + plot.w]).clamp(true);
  const marks = scaleTime([1000 * from, 1000 * to], [0, 1])
    .ticks(Math.max(2, plot.w / 120))
    .map((date) => Number(date) / 1000);
  const stretches = ticks.map((tick, index) => {
    const end = ticks[index - 1]?.time_s ?? tick.from_s;
    return { of: tick, from: isGapBefore(tick, end) ? tick.from_s : end, to: tick.time_s };
  });
  const flagged = ticks
    .filter(({ findings }) => findings.length > 0)
    .map(({ from_s, time_s }) => `M${x(from_s)} 2H${x(time_s)}`);
  return (
    <Strips
      label="The host over time"
      strips={stripsOf(host, ticks)}
      stretches={stretches}
      x={x}
      ticks={marks}
      tickText={to - from > 172_800 ? day : clockTime}
      size={size}
    >
      <path className="flagged" d={flagged.join("")} />
      {gapsIn(ticks).map(([{ time_s: start }, { from_s: end }]) => (
        <g key={start} className="gap">
          <rect x={x(start)} y={plot.y} width={x(end) - x(start)} height={plot.h} />
          <text className="quiet" x={x((start + end) / 2)} y={plot.y + plot.h / 2 + 4} textAnchor="middle">
            {x(end) - x(start) > 50 && "no data"}
          </text>
        </g>
      ))}
    </Strips>
  );
});

/** `span` is the time on show, which ends with the newest tick unless the cursor is further back. */
export function HostTimeline({ host, span, size }: { host: Host; span: number; size: Size }) {
  const [ticks, cursor] = [useLive((live) => live.ticks), useLive((live) => live.cursor)];
  const [first, last] = [ticks[0]?.from_s ?? 0, ticks.at(-1)?.time_s ?? 1];
  const length = Math.min(span, last - first);
  const to = last - Math.floor(Math.max(0, last - (cursor ?? last) - 1e-3) / length) * length;
  const plot = plotOf(size);
  const [from, now] = [to - length, cursor ?? last];
  return (
    <>
      <TableBehind make={() => tablesOf(host, ticks)} />
      <History host={host} ticks={ticks} from={from} to={to} size={size} />
      <div className="playhead" style={{ left: rem(plot.x + ((now - from) / length) * plot.w) }} />
      <input
        type="range"
        className="rewind"
        style={{ left: rem(plot.x), width: rem(plot.w) }}
        aria-label="Time"
        aria-valuetext={clockTime(now)}
        min={0}
        max={length}
        step="any"
        value={now - from}
        onChange={({ target }) =>
          useLive.setState({
            cursor: Math.max(first, from) + Math.max(0.01, target.valueAsNumber - Math.max(0, first - from)),
            playing: false,
          })
        }
      />
    </>
  );
}
