// A menu in the scenario bar. It shows the value in force at the playhead, and names the panes that have another.
import { edit } from "../state/actions";
import type { Lane, Picture } from "../state/session";
import { Select } from "../ui/Select";
import { useInForce } from "./useInForce";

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

export function ChoiceInForce<T>({ picture, name, label, lanes, choices, write }: Props<T>) {
  const { now, others, editFor } = useInForce<T>(picture, name, lanes);
  const offered = choices(now);
  return (
    <>
      <Select
        label={label}
        options={offered.map((value, id) => ({ id, label: write(value) }))}
        value={offered.indexOf(now)}
        onChange={(index) => edit(editFor(offered[index]))}
      />
      {others(write) && <span className="muted small">({others(write)})</span>}
    </>
  );
}
