// One scenario key as a control outside the editor. Its label, help and range come from the lab's schema.
import { useMemo } from "react";
import { choicesOf, fieldAt, is } from "../editor/schema";
import { formatValue } from "../editor/values";
import { valueAt } from "../state/document";
import type { Picture } from "../state/session";
import { Field, Switch } from "../ui/Field";
import { Segmented } from "../ui/Segmented";

export const useField = ({ entry }: Picture, key: string) =>
  useMemo(() => fieldAt(entry.schema, key), [entry, key]);

interface Props {
  picture: Picture;
  name: string;
  /** Where the one in force is not the scenario's own. */
  value?: unknown;
  help?: string;
  onChange: (value: number | boolean | string) => void;
}

export function KeySetting({
  picture,
  name,
  value = valueAt(picture.scenario.document, name),
  help,
  onChange,
}: Props) {
  const field = useField(picture, name);
  if (!field) return null;
  const words = { label: field.label, help: help ?? field.help ?? "" };
  if (is(field, "switch")) return <Switch {...words} on={value === true} onChange={onChange} />;
  if (is(field, "choice")) {
    const options = choicesOf(field);
    return (
      <div className="setting choice">
        <strong>{field.label}</strong>
        <Segmented label={field.label} options={options} value={String(value)} onChange={onChange} />
        <p className="muted">
          {options.find(({ id }) => id === value)?.help} {help}
        </p>
      </div>
    );
  }
  if (!is(field, "number")) return <Field {...words} wide value={formatValue(value)} onCommit={onChange} />;
  const { min = -Infinity, max = Infinity, integer } = field.shape;
  return (
    <Field
      {...words}
      unit={field.unit}
      range={{ min, max, whole: integer }}
      value={formatValue(value)}
      onCommit={(text) => onChange(Number(text))}
    />
  );
}
