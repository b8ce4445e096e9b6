// The whole trace's time in strips: who serves the traffic, and what that costs.
import { range, scaleLinear, sum } from "d3";
import { useEffect, useRef } from "react";
import { plotOf, type Strip, Strips } from "../../charts/Strips";
import { TableBehind } from "../../charts/TableBehind";
import { clock } from "../../state/clock";
import type { Series } from "../../state/run";
import { nodeColour } from "../../theme/palette";
import type { Rect } from "../../ui/canvas";
import { known, moment, percent, quantity } from "../../ui/format";
import type { Size } from "../../ui/useSize";
import { Brush } from "./Brush";
import { counted, type Played } from "./useTraffic";

export type Period = [from: number, to: number];

function strips(played: Played): Strip<number>[] {
  const { run, machine, amount, wording } = played;
  const isKnown = ({ value }: { value: Series }) => run.peak(value) >= 0;
  const plain = (key: string) => [{ value: run.metric(key), colour: "var(--muted)" }].filter(isKnown);
  const nodes = machine.nodes
    .map((_, node) => ({ value: run.node(node, amount), colour: nodeColour(node) }))
    .filter(isKnown);
  const links = machine.links.map(({ to }, link) => ({
    value: run.link(link, amount),
    colour: nodeColour(to),
  }));
  const all: Strip<number>[] = [
    // What caches serve has no node.
    nodes.some(({ value }) => run.peak(value) > 0)
      ? {
          label: run.result.basis === "modelled" ? "Demand, by node" : "Served, by node",
          layers: nodes,
          wording,
        }
      : { label: counted(played), layers: plain(amount), wording },
    { label: "Latency", layers: plain("latency_ns"), wording: (ns) => quantity(ns, "ns") },
    { label: "Remote", layers: plain("remote_pct"), wording: percent },
    { label: "Traffic on links", layers: links.filter(isKnown), wording },
  ];
  return all.filter(({ layers }) => layers.length > 0).slice(0, 2);
}

function tablesOf(played: Played) {
  const { count, frame_s } = played.result.frames;
  const written =
    (frame: number) =>
    ({ layers, wording }: Strip<number>) => {
      const values = layers.map(({ value }) => value(frame)).filter(known);
      return values.length > 0 ? wording(sum(values)) : null;
    };
  const shown = strips(played);
  const rows = range(count).map((frame) => [
    moment(frame * frame_s, played.result.duration_s),
    ...shown.map(written(frame)),
  ]);
  return [
    {
      title: "Totals over time",
      head: ["Time", ...shown.map(({ label }) => label.split(",")[0] ?? "")],
      rows,
    },
  ];
}

interface Props {
  played: Played;
  size: Size;
  period?: Period;
  /** Unset if times cannot be selected. */
  onPeriod?: (period: Period | undefined) => void;
}

export function Timeline({ played, size, period, onPeriod }: Props) {
  const { duration_s } = played.result;
  const plot = plotOf(size);
  const x = scaleLinear([0, duration_s], [plot.x, plot.x + plot.w]).clamp(true);
  const playhead = useRef<HTMLDivElement>(null);
  useEffect(
    () =>
      clock.follow((time) =>
        playhead.current?.style.setProperty(
          "translate",
          `${(plot.x + (time / duration_s) * plot.w) * size.zoom}px`,
        ),
      ),
    [duration_s, plot.x, plot.w, size.zoom],
  );
  const { count, frame_s } = played.result.frames;
  const stretches = range(count).map((frame) => ({
    of: frame,
    from: frame * frame_s,
    to: (frame + 1) * frame_s,
  }));
  const choose = (box: Rect) => {
    const [from, to] = [x.invert(box.x), x.invert(box.x + box.w)].map((time) =>
      Number(time.toPrecision(5)),
    ) as Period;
    onPeriod?.(box.w >= 1 ? [from, to] : undefined);
    clock.seek(onPeriod ? (from + to) / 2 : to);
  };
  return (
    <>
      <Strips
        label="Traffic and latency over time"
        strips={strips(played)}
        stretches={stretches}
        x={x}
        ticks={x.ticks(Math.max(2, plot.w / 110))}
        tickText={(time) => moment(time, duration_s)}
        size={size}
      >
        <Brush
          area={plot}
          span={onPeriod && (period ? [x(period[0]), x(period[1])] : null)}
          onMove={choose}
          onEnd={choose}
        />
      </Strips>
      <TableBehind make={() => tablesOf(played)} />
      <div ref={playhead} className="playhead" />
    </>
  );
}
