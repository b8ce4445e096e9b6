// A key of the scenario as it stands at the playhead, where a variant or an event may have set its own value.
import { useShallow } from "zustand/react/shallow";
import { clock, useClock } from "../state/clock";
import { replacing, setsItsOwn, valueIn } from "../state/reaching";
import type { Picture } from "../state/session";

/** A control speaks for the first pane that has the shared value, or else for the first pane. Null stands for a value that is left out. */
export function useInForce<T = unknown>(picture: Picture, name: string, lanes = picture.lanes) {
  const { scenario } = picture;
  const values = useClock(
    useShallow(({ time }) => lanes.map(({ index }) => (valueIn(scenario, index, name, time) ?? null) as T)),
  );
  const lead = Math.max(
    0,
    lanes.findIndex(({ index }) => !setsItsOwn(scenario, index, [name])),
  );
  const now = values[lead] as T;
  return {
    now,
    /** The panes that have another value, such as "pane 2: 100 ns". */
    others: (write: (value: T) => string) =>
      lanes
        .flatMap((lane, at) =>
          values[at] === now ? [] : `pane ${picture.lanes.indexOf(lane) + 1}: ${write(values[at] as T)}`,
        )
        .join("; "),
    editFor: (value: unknown) => replacing(scenario, lanes[lead]?.index ?? 0, name, value, clock.now()),
  };
}
