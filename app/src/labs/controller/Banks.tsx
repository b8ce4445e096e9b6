// The queue in the scheduler's order, and beneath it the banks with their open rows.
import { max } from "d3";
import type { BankView, ControllerMoment, QueuedView } from "../../engine/generated";
import type { Selection } from "../../state/selection";
import type { Lane } from "../../state/session";
import type { Rect } from "../../ui/canvas";
import { count, known, letterOf, plural } from "../../ui/format";
import { Glossed } from "../../ui/Term";
import type { Size } from "../../ui/useSize";
import type { PaneViewProps } from "../../workbench/lab";
import { Body, Sheet } from "../../workbench/sheet/Sheet";
import { Drawing, hue, LEAST_LETTERS, letterSize, pickable, useSelected } from "./Drawing";
import { Slowdowns } from "./Programs";
import { hasPrograms, isOfNode, resultOf, useMoment } from "./runs";

interface ChipProps {
  queued: QueuedView;
  x: number;
  y: number;
  side: number;
  selected: Selection | undefined;
}

function Chip({ queued: { id, source, is_hit, is_write }, x, y, side, selected }: ChipProps) {
  return (
    <g
      className={is_hit ? "mc-mark solid" : "mc-mark"}
      style={hue(source)}
      {...pickable({ kind: "request", request: id }, selected)}
    >
      <rect x={x + 1} y={y + 1} width={side - 2} height={side - 2} rx={is_write ? side / 2 : side / 12} />
      {0.68 * side >= LEAST_LETTERS && (
        <text x={x + side / 2} y={y + side / 2} fontSize={0.68 * side}>
          {letterOf(source)}
        </text>
      )}
    </g>
  );
}

/** The largest squares of which so many fit. */
function packing(amount: number, { w, h }: Rect, largest: number) {
  let side = largest;
  while (side > 3 && Math.floor(w / side) * Math.floor(h / side) < amount) side -= 0.5;
  return { side, across: Math.max(1, Math.floor(w / side)) };
}

interface ChipsProps {
  queue: QueuedView[];
  room: Rect;
  largest: number;
  selected: Selection | undefined;
}

function Chips({ queue, room, largest, selected }: ChipsProps) {
  if (room.w < 8) return null;
  const { side, across } = packing(queue.length, room, largest);
  return queue.map((queued, at) => (
    <Chip
      key={queued.id}
      queued={queued}
      x={room.x + (at % across) * side}
      y={room.y + Math.floor(at / across) * side}
      side={side}
      selected={selected}
    />
  ));
}

function Bank({ bank, index, box, em }: { bank: BankView; index: number; box: Rect; em: number }) {
  const rows = bank.rows.length > 0 ? bank.rows : [bank.is_refreshing ? "refresh" : "closed"];
  const [left, width] = [box.x + 1.9 * em, box.w - 1.9 * em - 3];
  const each = width / rows.length;
  return (
    <g>
      <rect className="mc-card" x={box.x} y={box.y} width={box.w} height={box.h} rx={5} />
      <text className="mc-label" x={box.x + 0.95 * em} y={box.y + 3 + 0.65 * em} textAnchor="middle">
        {index}
      </text>
      {rows.map((row, at) => {
        const text = bank.rows.length > 0 && each > (row.length + 5) * 0.62 * em ? `row ${row}` : row;
        const letters = Math.min(em, (1.65 * (each - (bank.rows.length > 0 ? 4 : 0))) / text.length);
        return (
          <g
            key={row}
            className={bank.rows.length > 0 ? "mc-mark" : "mc-mark empty"}
            style={hue(bank.source)}
          >
            <rect x={left + at * each} y={box.y + 3} width={Math.max(0, each - 1)} height={1.3 * em} rx={3} />
            {letters >= LEAST_LETTERS && (
              <text x={left + (at + 0.5) * each} y={box.y + 3 + 0.65 * em} fontSize={letters}>
                {text}
              </text>
            )}
          </g>
        );
      })}
    </g>
  );
}

function Channel({
  lane,
  moment: { banks, queue, is_draining },
  size,
}: {
  lane: Lane;
  moment: ControllerMoment;
  size: Size;
}) {
  const selected = useSelected(lane);
  const { groups, is_typed } = resultOf(lane.run);
  // Banks of one group stand in one column.
  const columns = Math.min(banks.length, banks.length > 16 ? Math.max(groups, 8) : Math.max(groups, 4));
  const lines = banks.length / columns;
  const em = Math.max(
    LEAST_LETTERS,
    Math.min(letterSize(), size.height / (1.75 * lines + 4), size.width / columns / 5),
  );
  const [gap, indent] = [4, 3.7 * em];
  const strip = Math.min(3.4 * em, Math.max(1.5 * em, size.height / 9));
  const queues = known(lane.run.result.metrics.write_row_hit_pct) ? [false, true] : [false];
  const top = queues.length * (strip + gap) + 1.5 * em;
  const [w, h] = [(size.width + gap) / columns, (size.height - top + gap) / lines];
  return (
    <Drawing
      label={`${plural(banks.length, "bank")}, and ${plural(queue.length, "waiting request")}`}
      lane={lane}
      size={size}
    >
      {queues.map((ofWrites, line) => {
        const room = { x: indent + 2, y: line * (strip + gap) + 1, w: size.width - indent - 4, h: strip - 2 };
        const isServed = ofWrites === is_draining;
        return (
          <g key={String(ofWrites)}>
            <text className={isServed ? "mc-label strong" : "mc-label"} y={room.y + room.h / 2} fontSize={em}>
              {ofWrites ? "Writes" : "Reads"}
            </text>
            <rect
              className={isServed ? "mc-card served" : "mc-card"}
              x={indent}
              y={room.y - 0.5}
              width={room.w + 3}
              height={strip - 1}
              rx={5}
            />
            <Chips
              queue={queue.filter(({ in_write_queue }) => in_write_queue === ofWrites)}
              room={room}
              largest={Math.min(room.h, (is_typed ? 2.4 : 1.7) * em)}
              selected={selected}
            />
          </g>
        );
      })}
      <g fontSize={em}>
        <text className="mc-label" y={top - 0.75 * em}>
          {size.width > 26 * em
            ? "Banks, with their open rows and waiting requests"
            : "Banks and their open rows"}
        </text>
        {[...banks.entries()].map(([index, bank]) => {
          const box = {
            x: (index % columns) * w,
            y: top + Math.floor(index / columns) * h,
            w: w - gap,
            h: h - gap,
          };
          const below = { x: box.x + 3, y: box.y + 1.3 * em + 4, w: box.w - 6, h: box.h - 1.3 * em - 5 };
          // In a low card, the requests stand beside the row instead.
          const isLow = below.h < 0.8 * em;
          const waiting = queue.filter((queued) => queued.bank === index);
          // Where a narrow card cannot hold both, its requests matter more than its row's number.
          const least = (waiting.length > 0 && box.w < 7 * em ? 3 : 5.3) * em;
          const card = isLow ? { ...box, w: Math.min(box.w, Math.max(0.5 * box.w, least)) } : box;
          const room = isLow
            ? { x: box.x + card.w, y: box.y + 1, w: box.w - card.w - 2, h: box.h - 2 }
            : below;
          return (
            <g key={index}>
              {isLow && <rect className="mc-card" x={box.x} y={box.y} width={box.w} height={box.h} rx={5} />}
              <Bank bank={bank} index={index} box={card} em={em} />
              <Chips queue={waiting} room={room} largest={Math.min(room.h, 1.5 * em)} selected={selected} />
            </g>
          );
        })}
      </g>
    </Drawing>
  );
}

/** With more programs than this, their slowdowns have a view to themselves. */
const MOST_BESIDE_BANKS = 8;

export function Banks({ picture, lane }: PaneViewProps) {
  const moment = useMoment(lane);
  if (!moment) return null;
  const { queue, outside, programs } = moment;
  const oldest = max(queue, ({ waited }) => waited);
  return (
    <Sheet>
      <p className="caption clipped">
        <strong>{plural(queue.length, "request")} waiting</strong>
        {outside > 0 && `, and ${count(outside)} for room`}
        {oldest !== undefined && <Glossed text={`. The oldest has waited ${plural(oldest, "clock")}.`} />}
      </p>
      <Body>{(size) => <Channel lane={lane} moment={moment} size={size} />}</Body>
      {hasPrograms(picture) && !isOfNode(picture) && programs.length <= MOST_BESIDE_BANKS && (
        <Slowdowns picture={picture} lane={lane} programs={programs} />
      )}
    </Sheet>
  );
}
