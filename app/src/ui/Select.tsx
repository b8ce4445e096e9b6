import { groups } from "d3";
import type { ComponentProps } from "react";
import { itemAt } from "../state/items";

interface Choice<T> {
  id: T;
  label: string;
  title?: string;
  disabled?: boolean;
  /** The heading that it stands under. Those of one group come together. */
  group?: string;
}

interface Props<T> extends Omit<ComponentProps<"select">, "value" | "onChange"> {
  /** Unless a `<label>` around it names it. */
  label?: string;
  /** Those that are false are left out. */
  options: readonly (Choice<T> | false)[];
  value: T;
  onChange: (id: T) => void;
}

export function Select<T extends string | number>({ label, options, onChange, ...rest }: Props<T>) {
  const offered = options.filter((option) => option !== false);
  const listed = (choices: Choice<T>[]) =>
    choices.map(({ id, label, title, disabled }) => (
      <option key={`${id} ${label}`} value={id} title={title} disabled={disabled}>
        {label}
      </option>
    ));
  return (
    <select
      className="select"
      aria-label={label}
      {...rest}
      onChange={({ target }) => onChange(itemAt(offered, target.selectedIndex).id)}
    >
      {groups(offered, ({ group }) => group).map(([heading, choices]) =>
        heading ? (
          <optgroup key={heading} label={heading}>
            {listed(choices)}
          </optgroup>
        ) : (
          listed(choices)
        ),
      )}
    </select>
  );
}
