import { range } from "d3";
import { is } from "../editor/schema";
import { edit } from "../state/actions";
import type { Picture } from "../state/session";
import { capitalised, plural } from "../ui/format";
import { Select } from "../ui/Select";
import { useField } from "./KeySetting";

interface Props {
  picture: Picture;
  /** The scenario's key, whose range gives the choices. */
  name: string;
  noun: string;
  value: number;
}

/** "… on [4 servers]". */
export function CountChoice({ picture, name, noun, value }: Props) {
  const field = useField(picture, name);
  const { min = value, max = value } = field && is(field, "number") ? field.shape : {};
  return (
    <label>
      on
      <Select
        label={`${capitalised(noun)}s`}
        options={range(min, max + 1).map((id) => ({ id, label: plural(id, noun) }))}
        value={value}
        onChange={(value) => edit({ kind: "set", key: name, value })}
      />
    </label>
  );
}
