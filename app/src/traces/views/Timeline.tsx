// The whole trace's time in strips: who serves the traffic, and what that costs.
import { area, curveStepAfter, range, scaleLinear, sum } from "d3";
import { useEffect, useRef } from "react";
import type { Scale } from "../../charts/Axes";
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

interface Strip {
  label: string;
  /** Stacked. */
  layers: { series: Series; colour: string }[];
  wording: (value: number) => string;
}

const [LEFT, BOTTOM, GAP] = [122, 16, 6];

function strips(played: Played): Strip[] {
  const { run, machine, amount, wording } = played;
  const isKnown = ({ series }: { series: Series }) => run.peak(series) >= 0;
  const plain = (key: string) => [{ series: run.metric(key), colour: "var(--muted)" }].filter(isKnown);
  const nodes = machine.nodes
    .map((_, node) => ({ series: run.node(node, amount), colour: nodeColour(node) }))
    .filter(isKnown);
  const links = machine.links.map(({ to }, link) => ({
    series: run.link(link, amount),
    colour: nodeColour(to),
  }));
  const all: Strip[] = [
    // What caches serve has no node.
    nodes.some(({ series }) => run.peak(series) > 0)
      ? { label: "Served, by node", layers: nodes, wording }
      : { label: counted(played), layers: plain(amount), wording },
    { label: "Latency", layers: plain("latency_ns"), wording: (ns) => quantity(ns, "ns") },
    { label: "Remote", layers: plain("remote_pct"), wording: percent },
    { label: "Arriving on links", layers: links.filter(isKnown), wording },
  ];
  return all.filter(({ layers }) => layers.length > 0).slice(0, 2);
}

function tablesOf(played: Played) {
  const { count, frame_s } = played.result.frames;
  const written =
    (frame: number) =>
    ({ layers, wording }: Strip) => {
      const values = layers.map(({ series }) => series(frame)).filter(known);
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

function Stack({
  strip: { label, layers, wording },
  played,
  x,
  box,
}: {
  strip: Strip;
  played: Played;
  x: Scale;
  box: Rect;
}) {
  const { count, frame_s } = played.result.frames;
  const height = (layer: number, frame: number) =>
    sum(layers.slice(0, layer), ({ series }) => series(Math.min(frame, count - 1)));
  const peak = played.run.peak((frame) => height(layers.length, frame));
  const y = scaleLinear([0, peak || 1], [box.y + box.h, box.y]);
  const outline = (layer: number) =>
    area<number>()
      .curve(curveStepAfter)
      .x((frame) => x(frame * frame_s))
      .y0((frame) => y(height(layer, frame)))
      .y1((frame) => y(height(layer + 1, frame)))(range(count + 1));
  return (
    <g>
      <rect className="well" x={box.x} y={box.y} width={box.w} height={box.h} />
      <text y={box.y + box.h / 2 - 3}>{label}</text>
      <text className="quiet" y={box.y + box.h / 2 + 11}>
        0 to {known(peak) && wording(peak)}
      </text>
      {[...layers.entries()].map(([layer, { colour }]) => (
        <path key={layer} d={outline(layer) ?? ""} fill={colour} />
      ))}
    </g>
  );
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
  const plot = { x: LEFT, y: 0, w: size.width - LEFT - 2, h: size.height - BOTTOM };
  const x = scaleLinear([0, duration_s], [plot.x, plot.x + plot.w]).clamp(true);
  const playhead = useRef<HTMLDivElement>(null);
  useEffect(
    () =>
      clock.follow((time) =>
        playhead.current?.style.setProperty(
          "translate",
          `${(LEFT + (time / duration_s) * plot.w) * size.zoom}px`,
        ),
      ),
    [duration_s, plot.w, size.zoom],
  );
  const shown = strips(played);
  const pitch = (plot.h + GAP) / shown.length;
  const choose = (box: Rect) => {
    const [from, to] = [x.invert(box.x), x.invert(box.x + box.w)].map((time) =>
      Number(time.toPrecision(5)),
    ) as Period;
    onPeriod?.(box.w >= 1 ? [from, to] : undefined);
    clock.seek(onPeriod ? (from + to) / 2 : to);
  };
  return (
    <>
      <svg
        className="strips"
        viewBox={`0 0 ${size.width} ${size.height}`}
        role="img"
        aria-label="Traffic and latency over time"
      >
        {shown.map((strip, at) => (
          <Stack
            key={strip.label}
            strip={strip}
            played={played}
            x={x}
            box={{ ...plot, y: at * pitch, h: pitch - GAP }}
          />
        ))}
        {x
          .ticks(Math.max(2, plot.w / 110))
          .filter((tick) => x(tick) < size.width - 24)
          .map((tick) => (
            <text key={tick} className="quiet" x={x(tick)} y={size.height - 2} textAnchor="middle">
              {moment(tick, duration_s)}
            </text>
          ))}
        <Brush
          area={plot}
          span={onPeriod && (period ? [x(period[0]), x(period[1])] : null)}
          onMove={choose}
          onEnd={choose}
        />
      </svg>
      <TableBehind make={() => tablesOf(played)} />
      <div ref={playhead} className="playhead" />
    </>
  );
}
