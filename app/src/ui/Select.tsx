import type { ComponentProps } from "react";
import { itemAt } from "../state/items";

interface Props<T> extends Omit<ComponentProps<"select">, "value" | "onChange"> {
  /** Unless a `<label>` around it names it. */
  label?: string;
  /** Those that are false are left out. */
  options: readonly ({ id: T; label: string; title?: string } | false)[];
  value: T;
  onChange: (id: T) => void;
}

export function Select<T extends string | number>({ label, options, onChange, ...rest }: Props<T>) {
  const offered = options.filter((option) => option !== false);
  return (
    <select
      className="select"
      aria-label={label}
      {...rest}
      onChange={({ target }) => onChange(itemAt(offered, target.selectedIndex).id)}
    >
      {offered.map(({ id, label, title }) => (
        <option key={id} value={id} title={title}>
          {label}
        </option>
      ))}
    </select>
  );
}
