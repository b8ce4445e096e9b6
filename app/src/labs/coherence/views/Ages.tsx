// How old the stale reads of a whole run were, against what the scheme promises.
import { extent, max, sum } from "d3";
import { useId } from "react";
import { Axes } from "../../../charts/Axes";
import { LETTER_WIDTH } from "../../../charts/labels";
import { fitLinear, fitLog, wantsLog } from "../../../charts/scales";
import { TableBehind } from "../../../charts/TableBehind";
import type { AgeBin } from "../../../engine/generated";
import { KeyItem } from "../../../stage/Key";
import type { Lane, Picture } from "../../../state/session";
import { count, duration, plural, shortCount } from "../../../ui/format";
import type { Size } from "../../../ui/useSize";
import type { PaneViewProps } from "../../../workbench/lab";
import { usePolicy } from "../../../workbench/PolicyMenu";
import { Body, Sheet, Unavailable } from "../../../workbench/sheet/Sheet";
import { isSampled, lacksWrites } from "../setup";
import { bounded, NO_BOUND, NO_WRITES } from "../wording";

const MARGIN = { left: 44, right: 16, top: 22, bottom: 36 };

const binsOf = ({ run }: Lane) => run.result.coherence?.ages ?? [];
const boundOf = ({ run }: Lane) => run.result.metrics.staleness_bound_s ?? null;
const tallest = (bins: AgeBin[]) => max(bins, (bin) => Math.max(bin.reads, bin.stalled_reads)) ?? 0;
/** The first bin starts at zero, which a logarithmic axis lacks. */
const start = ({ from_s, to_s }: AgeBin) => from_s || to_s / 2;
const age = (seconds: number) => duration(Number(seconds.toPrecision(3))).replace(/\.0 /, " ");

const ageTable = (bins: AgeBin[]) => ({
  title: "Stale reads by age",
  head: ["Age", "Reads", "While stalled"],
  rows: bins.map((bin) => [`${age(bin.from_s)} to ${age(bin.to_s)}`, bin.reads, bin.stalled_reads]),
});

/** The same in all panes. */
function scalesOf({ lanes }: Picture, { width, height }: Size) {
  const bins = lanes.flatMap(binsOf);
  const ages = [
    ...bins.flatMap((bin) => [start(bin), bin.to_s]),
    ...lanes.flatMap((lane) => boundOf(lane) || []),
  ];
  const [youngest = 1, oldest = 1] = extent(ages);
  const span: [number, number] = [height - MARGIN.bottom, MARGIN.top];
  const rows = Math.max(2, (span[0] - span[1]) / 40);
  // A few old reads must not vanish beside many young ones.
  const logY = wantsLog(1, tallest(bins));
  return {
    across: fitLog(
      youngest / 1.2,
      oldest * 1.6,
      [MARGIN.left, width - MARGIN.right],
      (width - MARGIN.left) / 62,
    ),
    up: logY ? fitLog(0.5, tallest(bins), span, rows) : fitLinear(tallest(bins), span, rows, true),
    logY,
  };
}

function Histogram({ picture, lane, size }: PaneViewProps) {
  const hatch = useId();
  const { across, up, logY } = scalesOf(picture, size);
  const [toX, toY] = [across.scale, up.scale];
  const [right, bottom] = [size.width - MARGIN.right, size.height - MARGIN.bottom];
  const [bins, bound] = [binsOf(lane), boundOf(lane)];
  const reads = bounded(picture, count);
  const label = bound === null ? NO_BOUND : `bound ${age(bound)}`;
  const edge = bound === null ? right : bound > 0 ? toX(bound) : MARGIN.left;
  const bars = bins.flatMap((bin) => {
    const kinds = (["reads", "stalled_reads"] as const).filter((kind) => bin[kind] > 0);
    const [x, pitch] = [toX(start(bin)), toX(bin.to_s) - toX(start(bin))];
    const width = Math.max(1, pitch - (pitch > 5 ? 1.5 : 0.5));
    return kinds.map((kind) => ({ bin, kind, x, width, y: toY(bin[kind]) }));
  });
  return (
    <div className="line-chart ages">
      <TableBehind make={() => [ageTable(bins)]} />
      <svg
        viewBox={`0 0 ${size.width} ${size.height}`}
        role="img"
        aria-label={`Stale reads by age, ${label}`}
      >
        <pattern id={hatch} width={4} height={4} patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
          <rect width={4} height={4} fill="var(--panel)" opacity={0.55} />
          <rect width={1.5} height={4} fill="var(--muted)" />
        </pattern>
        {bound !== null && (
          <rect
            className="forbidden"
            x={edge}
            y={MARGIN.top}
            width={right - edge}
            height={bottom - MARGIN.top}
          />
        )}
        <Axes
          x={{ ...across, text: age }}
          y={{ scale: toY, ticks: up.ticks.filter(Number.isInteger), text: shortCount }}
        />
        <g className="axes">
          <line x1={MARGIN.left} x2={right} y1={bottom} y2={bottom} />
          <text y={10}>{logY ? "reads, log" : "reads"}</text>
          <text x={(MARGIN.left + right) / 2} y={bottom + 32} textAnchor="middle">
            {isSampled(picture) ? "Out of date by at least" : "Out of date by"} (logarithmic)
          </text>
        </g>
        {bars.map(({ bin, kind, ...box }) => (
          <rect
            key={`${bin.to_s} ${kind}`}
            className={kind}
            {...box}
            height={bottom - box.y}
            fill={kind === "reads" ? "var(--stale)" : `url(#${hatch})`}
          >
            <title>{`${age(bin.from_s)} to ${age(bin.to_s)}: ${reads(bin[kind])}`}</title>
          </rect>
        ))}
        {bound !== null && <path className="bound" d={`M${edge} ${MARGIN.top - 7}V${bottom}`} />}
        <text
          className={bound === null ? "bound none" : "bound"}
          x={Math.min(size.width, Math.max(edge + 30, 76 + label.length * LETTER_WIDTH))}
          y={10}
        >
          {label}
        </text>
      </svg>
    </div>
  );
}

function NoStaleReads({ picture, lane }: PaneViewProps) {
  const { info } = usePolicy(lane, false);
  return (
    <Unavailable>
      <strong className="no-stale-reads">
        {isSampled(picture) ? "None of the sampled reads is stale" : "No read is stale in this run"}
      </strong>
      {boundOf(lane) === 0 ? info?.summary : "The scheme allows stale reads, but none happened."}
    </Unavailable>
  );
}

export function Ages(pane: PaneViewProps) {
  const { picture, lane } = pane;
  const bins = binsOf(lane);
  if (lacksWrites(picture)) return <Unavailable>{NO_WRITES}</Unavailable>;
  if (bins.length === 0) return <NoStaleReads {...pane} />;
  const [running, stalled] = [sum(bins, (bin) => bin.reads), sum(bins, (bin) => bin.stalled_reads)];
  const reads = bounded(picture, (amount) => plural(amount ?? 0, "stale read"));
  return (
    <Sheet>
      <p className="caption ages-caption">
        Whole run: <strong>{reads(running)}</strong>
        {running > 0 && (
          <>
            , the oldest{" "}
            <strong>{bounded(picture, duration)(lane.run.result.metrics.max_staleness_s)}</strong>
          </>
        )}
        {stalled > 0 && `; ${bounded(picture, shortCount)(stalled)} more while stalled`}
      </p>
      <Body>{(room) => <Histogram {...pane} size={room} />}</Body>
    </Sheet>
  );
}

export function AgesKey() {
  return (
    <>
      <KeyItem mark="ages-reads">stale reads of that age</KeyItem>
      <KeyItem mark="ages-stalled">those of a stalled socket</KeyItem>
      <KeyItem mark="ages-forbidden">older than the scheme allows</KeyItem>
      <p>
        A read’s age is how long its value had been out of date. A bar covers a range of ages, so the last may
        straddle the bound. The bound does not hold on a stalled socket.
      </p>
    </>
  );
}
