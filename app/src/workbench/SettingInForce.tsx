// A key in a menu of the scenario bar. It shows the value in force, and names the panes that have another.
import { choicesOf, is } from "../editor/schema";
import { formatValue } from "../editor/values";
import type { Edit } from "../engine/generated";
import type { Picture } from "../state/session";
import { KeySetting, useField } from "./KeySetting";
import { TypedSetting } from "./TypedWork";
import { useInForce } from "./useInForce";

interface Props {
  picture: Picture;
  name: string;
  /** Typed work is applied by its own field, which keeps a text that is refused. */
  apply: (edit: Edit) => void;
}

export function SettingInForce({ picture, name, apply }: Props) {
  const field = useField(picture, name);
  const { now, others, editFor } = useInForce(picture, name);
  if (!field) return null;
  const write = (value: unknown) =>
    choicesOf(field).find(({ id }) => id === value)?.label ||
    `${formatValue(value)} ${field.unit ?? ""}`.trim();
  return (
    <div>
      {is(field, "text") ? (
        <TypedSetting
          name={name}
          text={formatValue(now ?? undefined)}
          editFor={editFor}
          label={field.label}
          help={field.help}
        />
      ) : (
        <KeySetting
          picture={picture}
          name={name}
          value={now ?? undefined}
          onChange={(value) => apply(editFor(value))}
        />
      )}
      {others(write) && <p className="small">It differs in {others(write)}.</p>}
    </div>
  );
}
