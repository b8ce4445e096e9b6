// The cache's dirty lines, by the row that each must be written to.
import type { LastLevelView } from "../../engine/generated";
import { plural } from "../../ui/format";
import { Glossed } from "../../ui/Term";
import type { Size } from "../../ui/useSize";
import type { PaneViewProps } from "../../workbench/lab";
import { Body, Sheet, Unavailable } from "../../workbench/sheet/Sheet";
import { Frame, hue, letterSize } from "./Drawing";
import { useMoment } from "./runs";

function Rows({ cache: { stretches, entry_lines }, size }: { cache: LastLevelView; size: Size }) {
  const em = letterSize();
  const [left, pitch] = [10.5 * em, Math.max(1.1 * em, Math.min(2 * em, size.height / stretches.length))];
  const cell = (size.width - left) / entry_lines;
  return (
    <Frame label="Dirty lines by row" size={size} em={em}>
      {[...stretches.slice(0, Math.floor(size.height / pitch + 0.01)).entries()].map(
        ([line, { bank, row, source, dirty }]) => (
          <g key={line} transform={`translate(0 ${line * pitch})`}>
            <text className="mc-label" y={pitch / 2}>
              Bank {bank}, row {row}
            </text>
            <rect className="mc-track" x={left} y={1} width={cell * entry_lines} height={pitch - 2} />
            <path
              style={hue(source)}
              fill="currentColor"
              d={dirty
                .map((at) => `M${left + at * cell} 2h${0.85 * cell}v${pitch - 4}h${-0.85 * cell}z`)
                .join("")}
            />
          </g>
        ),
      )}
    </Frame>
  );
}

export function Cache({ lane }: PaneViewProps) {
  const cache = useMoment(lane)?.cache;
  if (cache === undefined) return null;
  if (cache === null) return <Unavailable>This variant has no cache.</Unavailable>;
  return (
    <Sheet>
      <p className="caption changing">
        <strong>
          <Glossed text={`${plural(cache.dirty_lines, "dirty line")}.`} />
        </strong>{" "}
        {cache.has_index
          ? "Each strip is one entry of the index."
          : "The tags do not know which share a row."}
      </p>
      <Body>{(size) => <Rows cache={cache} size={size} />}</Body>
    </Sheet>
  );
}
