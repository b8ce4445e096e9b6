// The sockets' clocks, Q and the times of freeing, on one line of ticks.
import { extent, scaleLinear } from "d3";
import type { ClockView, RuntimeView } from "../../../../engine/generated";
import { nodeColour } from "../../../../theme/palette";
import { plural, shortCount } from "../../../../ui/format";
import { rem } from "../../../../ui/useSize";
import { socketName } from "../../setup";

const [LEFT, RIGHT, TOP, AXIS] = [76, 14, 18, 17];
const FREED_ROW = 30;
/** A row's track lies beneath its words. */
const ROOMY = { row: 44, track: 20 };
const DENSE = { row: 33, track: 16 };
/** The line shows at least this many ticks, so that it does not rescale with every step. */
const LEAST_TICKS = 5;
const NAMED = 3;
export const ROOMY_SOCKETS = 2;

export const signed = (value: number) => String(value).replace("-", "−");

function remarks({ stalled, readers_inside, pending_lines, pending }: ClockView): string {
  const names = pending.slice(0, NAMED);
  const lines = names.length === pending_lines ? names.join(", ") : plural(pending_lines, "line");
  const all = [
    stalled && "stalled",
    readers_inside > 0 && `${plural(readers_inside, "reader")} active`,
    `to drop: ${lines || "nothing"}`,
  ];
  return all.filter(Boolean).join(" · ");
}

interface Props {
  runtime: RuntimeView;
  horizon: number;
  width: number;
  scale: number;
}

export function TickLine({ runtime: { clocks, waiting, freed_by_tick }, horizon, width, scale }: Props) {
  const { row, track } = clocks.length > ROOMY_SOCKETS ? DENSE : ROOMY;
  const trackY = row - track / 2;
  const freed = new Map(freed_by_tick);
  const [first = 0, last = 0] = extent([horizon - 1, ...freed.keys(), ...clocks.map(({ now }) => now)]);
  const narrow = width < 330;
  const x = scaleLinear([first, Math.max(last, first + LEAST_TICKS)], [narrow ? 12 : LEFT, width - RIGHT]);
  const ticks = x.ticks(width / 70).filter(Number.isInteger);
  const least = Math.min(...clocks.map(({ quiesced }) => quiesced));
  const freedY = TOP + clocks.length * row + FREED_ROW / 2;
  const bottom = freedY + FREED_ROW / 2;
  const label = clocks.map(
    (clock, socket) =>
      `${socketName(socket)} is at tick ${clock.now}, quiesced at ${clock.quiesced}; ${remarks(clock)}`,
  );
  return (
    <svg
      className="tick-line"
      role="img"
      aria-label={label.join(". ")}
      viewBox={`0 0 ${width} ${bottom + AXIS}`}
      style={{ width: rem(width * scale) }}
    >
      {[...clocks.map((_, socket) => TOP + socket * row + trackY), freedY].map((y) => (
        <g key={y} transform={`translate(0,${y - track / 2})`}>
          <rect className="track" x={x(first)} width={width - RIGHT - x(first)} height={track} />
          <rect className="safe" x={x(first)} width={x(horizon) - x(first)} height={track} />
          <path className="grid" d={ticks.map((tick) => `M${x(tick)},0v${track}`).join("")} />
          <path className="horizon" d={`M${x(horizon)},0v${track}`} />
        </g>
      ))}
      {ticks.map((tick) => (
        <text key={tick} className="faint" x={x(tick)} y={bottom + 11}>
          {signed(tick)}
        </text>
      ))}
      <path className="margin" d={`M${x(horizon)},${TOP + 1}v-4H${x(least)}v4`} />
      <text className="strong" x={x(horizon)} y={11}>
        safe tick
      </text>
      {x(least) - x(horizon) > 110 && (
        <text className="faint" x={(x(horizon) + x(least)) / 2} y={11}>
          margin
        </text>
      )}
      {clocks.map((clock, socket) => (
        <g
          // biome-ignore lint/suspicious/noArrayIndexKey: a socket's number is its identity
          key={socket}
          transform={`translate(0,${TOP + socket * row})`}
          style={{ color: nodeColour(socket) }}
        >
          <text className="side" y={row - track - 4}>
            <tspan className="strong">{socketName(socket)}</tspan>
            <tspan className={clock.stalled ? "alarm" : "faint"} dx={8}>
              {remarks(clock)}
            </tspan>
          </text>
          <path className="lag" d={`M${x(clock.quiesced)},${trackY}H${x(clock.now)}`} />
          <circle className="now" cx={x(clock.now)} cy={trackY} r={8} />
          <path
            className="quiesced"
            d={`M${x(clock.quiesced)},${trackY - 5.5}l5.5,5.5l-5.5,5.5l-5.5,-5.5z`}
          />
          {x(clock.quiesced) - (x.range()[0] ?? 0) > 70 && (
            <text className="before" x={x(clock.quiesced) - 12} y={trackY + 4}>
              quiesced
            </text>
          )}
        </g>
      ))}
      {!narrow && (
        <>
          <text className="side strong" y={freedY + 4}>
            Freed at
          </text>
          <text className="side faint" y={bottom + 11}>
            ticks
          </text>
        </>
      )}
      {[...freed].map(([tick, objects]) => {
        const names = waiting.filter(({ freed_at }) => freed_at === tick).map(({ name }) => name);
        const named = names.length === objects && names.join(",").length <= 5;
        const text = named ? names.join(",") : `×${shortCount(objects)}`;
        const half = Math.min(text.length * 4 + 6, (x(1) - x(0)) / 2);
        return (
          <g key={tick} transform={`translate(${x(tick)},${freedY})`}>
            <title>{`${plural(objects, "object")} freed at tick ${signed(tick)}`}</title>
            <rect className="freed" x={-half} y={-9} width={2 * half} height={18} rx={3} />
            {half >= text.length * 4 && <text y={4}>{text}</text>}
          </g>
        );
      })}
    </svg>
  );
}
