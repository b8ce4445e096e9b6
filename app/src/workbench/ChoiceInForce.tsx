// A menu in the scenario bar. It shows the value in force at the playhead, and names the panes that have another.
import { useShallow } from "zustand/react/shallow";
import { edit } from "../state/actions";
import { clock, useClock } from "../state/clock";
import { replacing, setsItsOwn, valueIn } from "../state/reaching";
import type { Lane, Picture } from "../state/session";

interface Props<T> {
  picture: Picture;
  /** The scenario's key. Null stands for a value that is left out. */
  name: string;
  label: string;
  /** Those to which the key applies, if not all. */
  lanes?: Lane[];
  /** They must include the value in force. */
  choices: (now: T) => T[];
  write: (value: T) => string;
}

export function ChoiceInForce<T>({ picture, name, label, lanes = picture.lanes, choices, write }: Props<T>) {
  const { scenario } = picture;
  const values = useClock(
    useShallow(({ time }) => lanes.map(({ index }) => (valueIn(scenario, index, name, time) ?? null) as T)),
  );
  const lead = Math.max(
    0,
    lanes.findIndex(({ index }) => !setsItsOwn(scenario, index, [name])),
  );
  const [lane, now] = [lanes[lead] as Lane, values[lead] as T];
  const offered = choices(now);
  const others = lanes.flatMap((other, at) =>
    values[at] === now ? [] : `pane ${picture.lanes.indexOf(other) + 1}: ${write(values[at] as T)}`,
  );
  return (
    <>
      <select
        className="select"
        aria-label={label}
        value={offered.indexOf(now)}
        onChange={({ target }) =>
          edit(replacing(scenario, lane.index, name, offered[Number(target.value)], clock.now()))
        }
      >
        {offered.map((value, index) => (
          <option key={String(value)} value={index}>
            {write(value)}
          </option>
        ))}
      </select>
      {others.length > 0 && <span className="muted small">({others.join("; ")})</span>}
    </>
  );
}
