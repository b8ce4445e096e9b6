// What each RAID level costs in time and in memory, and what it survives.
import { max } from "d3";
import type { LevelCost } from "../../../../engine/generated";
import { setInVariant } from "../../../../state/actions";
import type { Lane } from "../../../../state/session";
import { clamp } from "../../../../ui/canvas";
import { rem, type Size } from "../../../../ui/useSize";
import type { PaneViewProps } from "../../../../workbench/lab";
import { Scroll } from "../../../../workbench/sheet/Sheet";
import { StudySheet } from "../../../../workbench/sheet/StudySheet";
import { setupAt } from "../../setup";
import { times } from "../times";
import "./tradeoff.css";

function Bar({ value, full, text, kind }: { value: number; full: number; text: string; kind: string }) {
  return (
    <td className={kind}>
      <span className="figure">{text}</span>
      <span className="track">
        <span style={{ width: `${(100 * value) / full}%` }} />
      </span>
    </td>
  );
}

interface Props {
  lane: Lane;
  levels: LevelCost[];
  /** The levels of all panes. */
  all: LevelCost[];
  size: Size;
}

function Costs({ lane, levels, all, size }: Props) {
  const own = setupAt(lane, 0).level;
  const slowest = max(all, (cost) => Math.max(cost.slowdown, cost.degraded_slowdown ?? 0)) ?? 1;
  const largest = max(all, (cost) => cost.storage_factor) ?? 1;
  const hardiest = max(all, (cost) => cost.failures_survived) || 1;
  const font = clamp(Math.min(size.width / 40, size.height / 15), 11.5, 18);
  const brief = size.width / font < 38;
  const height = `${clamp((size.height / font - 3.2) / levels.length, 1.7, 3.6)}em`;
  const heads = brief
    ? [
        ["Run", "time"],
        ["One", "down"],
        ["Bytes", "stored"],
        ["Can", "lose"],
      ]
    : [
        ["Run time", "× no RAID"],
        ["One server down", "× no RAID"],
        ["Memory", "× the data"],
        ["Survives", "failures"],
      ];
  return (
    <table
      className={brief ? "tradeoff brief" : "tradeoff"}
      aria-label="Costs of the RAID levels"
      style={{ fontSize: rem(font) }}
    >
      <thead>
        <tr>
          <th>Level</th>
          {heads.map(([head, unit]) => (
            <th key={head}>
              {head} <small>{unit}</small>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {levels.map(({ level, label, slowdown, degraded_slowdown, storage_factor, failures_survived }) => (
          <tr key={level} className={level === own ? "own" : undefined} style={{ height }}>
            <th scope="row">
              <button
                type="button"
                className="clipped"
                aria-pressed={level === own}
                title={`Run this pane with ${label}`}
                onClick={() => setInVariant(lane, "raid.level", level)}
              >
                {label}
              </button>
            </th>
            <Bar kind="time" value={slowdown} full={slowest} text={times(slowdown)} />
            {degraded_slowdown === null ? (
              <td className="loses">{brief ? "loss" : "pages lost"}</td>
            ) : (
              <Bar kind="time" value={degraded_slowdown} full={slowest} text={times(degraded_slowdown)} />
            )}
            <Bar kind="memory" value={storage_factor} full={largest} text={times(storage_factor)} />
            <Bar kind="survives" value={failures_survived} full={hardiest} text={`${failures_survived}`} />
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Tradeoff(pane: PaneViewProps) {
  return (
    <StudySheet {...pane} kind="tradeoff" title="Time, memory and safety">
      {({ levels }, room, all) => (
        <Scroll>
          <Costs lane={pane.lane} levels={levels} all={all.flatMap((study) => study.levels)} size={room} />
        </Scroll>
      )}
    </StudySheet>
  );
}

export function TradeoffKey() {
  return (
    <>
      <p>
        Run times are multiples of the time without RAID: first with all servers up, then with one down from
        the start. Memory is the bytes stored for each byte of data.
      </p>
      <p>The marked row is the pane’s own level. Click another to run with it.</p>
    </>
  );
}
