// The timing diagram: the latest commands of each bank, and the data that they put on the bus.
import { max, type ScaleLinear, scaleLinear, sort } from "d3";
import { useState } from "react";
import type { CommandView, ControllerMoment, DramCommand } from "../../engine/generated";
import type { Selection } from "../../state/selection";
import { count, letterOf } from "../../ui/format";
import { Segmented } from "../../ui/Segmented";
import type { Size } from "../../ui/useSize";
import type { PaneProps, PaneViewProps } from "../../workbench/lab";
import { Body, Sheet } from "../../workbench/sheet/Sheet";
import { Drawing, hue, LEAST_LETTERS, letterSize, pickable, useSelected } from "./Drawing";
import { isTyped, resultOf, useMoment } from "./runs";

/** Longest first. A bar has the first that fits. */
const WORDS: Record<DramCommand, string[]> = {
  activate: ["activate", "ACT"],
  precharge: ["precharge", "PRE"],
  read: ["read", "R"],
  write: ["write", "W"],
  refresh: ["refresh", "REF"],
};

/** The clocks for which a read or a write is drawn in its bank's line. Its data comes later. */
const ACCESS_CLOCKS = 4;

interface BarProps {
  command: CommandView;
  span: [number, number];
  words: string[];
  x: ScaleLinear<number, number>;
  y: number;
  height: number;
  selected: Selection | undefined;
}

function Bar({ command, span, words, x, y, height, selected }: BarProps) {
  const [left, width] = [x(span[0]), x(span[1]) - x(span[0])];
  if (width <= 0) return null;
  const em = Math.min(letterSize(), 0.8 * height);
  const within = (room: number) => words.find((word) => word.length * 0.62 * em < room);
  // In a tall, narrow bar the word stands upright.
  const upright = !within(width) && width > 0.9 * em ? within(height) : undefined;
  const [text, middle] = [upright ?? within(width), `${left + width / 2 - 0.5} ${y + height / 2}`];
  const look = command.data_starts !== null ? "solid" : command.command === "activate" ? "" : "hollow";
  return (
    <g
      className={`mc-mark ${look}`}
      style={hue(command.request?.source)}
      {...pickable({ kind: "command", clock: command.at }, selected)}
    >
      <rect
        x={left}
        y={y}
        width={Math.max(1.5, width - 1)}
        height={height}
        rx={command.command === "write" ? 6 : 2}
      />
      {text && em >= LEAST_LETTERS && (
        <text transform={`translate(${middle}) rotate(${upright ? -90 : 0})`} fontSize={em}>
          {text}
        </text>
      )}
    </g>
  );
}

function Diagram({
  picture,
  lane,
  moment,
  zoom,
  size,
}: PaneProps & { moment: ControllerMoment; zoom: number; size: Size }) {
  const [selected, em, typed] = [useSelected(lane), letterSize(), isTyped(picture)];
  const { clock, commands } = moment;
  const slowest = max(commands, ({ command, at, ends }) => (command === "activate" ? ends - at : 0)) ?? 0;
  const whole = max(picture.lanes, ({ run }) => run.result.duration_s) ?? 0;
  const window = zoom * (typed ? Math.min(whole, 400) : Math.max(150, 4 * slowest));
  // There is room on the right for the data that the latest commands have asked for.
  const from = Math.max(0, typed ? Math.min(whole, clock + 0.2 * window) - window : clock - 0.85 * window);
  const x = scaleLinear([from, from + window], [4.6 * em, size.width - em]).clamp(true);
  const shown = commands.filter(({ ends }) => ends > from);
  const banks = sort(new Set(shown.map(({ bank }) => bank)));
  const bottom = size.height - 1.5 * em;
  const pitch = Math.min(7.5 * em, (bottom - 1.5 * em) / (banks.length + 1.3));
  const top = Math.max(1.5 * em, (bottom - pitch * (banks.length + 1.3)) / 2);
  const [height, busY] = [Math.max(2, 0.8 * pitch), top + pitch * (banks.length + 0.3)];
  const yOf = (bank: number) => top + pitch * banks.indexOf(bank);
  const picked = shown.find(({ at }) => selected?.kind === "command" && at === selected.clock);
  const line = (label: string, y: number) => (
    <g key={label}>
      <text className="mc-label" y={y + height / 2} fontSize={Math.max(LEAST_LETTERS, Math.min(em, pitch))}>
        {label}
      </text>
      <rect className="mc-track" x={x(from)} y={y} width={x(from + window) - x(from)} height={height} />
    </g>
  );
  return (
    <Drawing label={`The commands up to clock ${count(clock)}`} lane={lane} size={size}>
      {banks.map((bank) => line(`Bank ${bank}`, yOf(bank)))}
      {line("Data bus", busY)}
      {x.ticks(Math.max(2, size.width / (9 * em))).map((tick) => (
        <text key={tick} className="mc-label" x={x(tick)} y={busY + pitch + 0.6 * em} textAnchor="middle">
          {tick.toLocaleString("en")}
        </text>
      ))}
      <path className="mc-now" d={`M${x(clock)} ${top - 4}V${busY + pitch}`} />
      {shown.map((command) => {
        const { at, ends, bank, data_starts, request } = command;
        const common = { command, x, height, selected };
        const words =
          command.command === "activate"
            ? [`activate row ${request?.row}`, ...WORDS.activate]
            : WORDS[command.command];
        const isRefresh = command.command === "refresh";
        const perRank = moment.banks.length / resultOf(lane.run).ranks;
        const lines = isRefresh ? banks.filter((other) => other >= bank && other < bank + perRank) : [bank];
        return (
          <g key={at}>
            {lines.map((own) => (
              <Bar
                key={own}
                {...common}
                span={[at, data_starts === null ? ends : at + ACCESS_CLOCKS]}
                words={words}
                y={yOf(own)}
              />
            ))}
            {data_starts !== null && (
              <Bar {...common} span={[data_starts, ends]} words={[letterOf(request?.source ?? 0)]} y={busY} />
            )}
          </g>
        );
      })}
      {picked?.constraint && (
        <g className="mc-rule">
          <path d={`M${x(picked.constraint.from)} ${yOf(picked.bank) + 2}v-7H${x(picked.at)}v7`} />
          <text x={(x(picked.constraint.from) + x(picked.at)) / 2} y={yOf(picked.bank) - 9}>
            {picked.constraint.name}
          </text>
        </g>
      )}
    </Drawing>
  );
}

const ZOOMS = [
  { id: "0.4", label: "Close" },
  { id: "1", label: "Normal" },
  { id: "3", label: "Wide" },
];

export function Timing({ picture, lane }: PaneViewProps) {
  const moment = useMoment(lane);
  const [zoom, setZoom] = useState("1");
  if (!moment) return null;
  return (
    <Sheet>
      <div className="caption spread mc-zoom">
        <span className="clipped">
          <strong>Commands</strong> by clock
        </span>
        <Segmented label="Zoom" options={ZOOMS} value={zoom} onChange={setZoom} />
      </div>
      <Body>
        {(size) => <Diagram picture={picture} lane={lane} moment={moment} zoom={Number(zoom)} size={size} />}
      </Body>
    </Sheet>
  );
}
