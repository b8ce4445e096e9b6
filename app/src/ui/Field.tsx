import { useId, useState } from "react";

interface Range {
  min: number;
  max: number;
  whole?: boolean;
}

const within = (value: number, { min, max, whole }: Range) =>
  value >= min && value <= max && (!whole || Number.isInteger(value));

const request = ({ min, max, whole }: Range) =>
  `Enter a ${whole ? "whole " : ""}number ${Number.isFinite(max) ? `from ${min} to ${max}` : `of at least ${min}`}.`;

interface Props {
  label: string;
  value: string;
  unit?: string;
  help?: string;
  /** Present for a number. */
  range?: Range;
  /** For a long text. */
  wide?: boolean;
  onCommit: (text: string) => void;
}

/** A value that is committed by Enter or by leaving it, so that each change is one step to undo. */
export function Field({ label, value, unit, help, range, wide, onCommit }: Props) {
  const id = useId();
  const [draft, setDraft] = useState<string | null>(null);
  const typed = draft?.trim() ? Number(draft) : Number.NaN;
  const invalid = draft !== null && range !== undefined && !within(typed, range);
  const commit = () => {
    if (draft === null || invalid) return;
    if (draft !== value) onCommit(draft);
    setDraft(null);
  };
  return (
    <div className={wide ? "setting wide" : "setting"}>
      <label htmlFor={id}>
        {label} {unit && <span className="muted">({unit})</span>}
      </label>
      <input
        id={id}
        className="field"
        inputMode={range ? "decimal" : "text"}
        value={draft ?? value}
        aria-invalid={invalid}
        aria-describedby={`${id}-help`}
        onChange={(event) => setDraft(event.target.value)}
        onBlur={commit}
        onKeyDown={(event) => event.key === "Enter" && commit()}
      />
      <p id={`${id}-help`} className={invalid ? "worse" : "muted"}>
        {invalid ? request(range) : help}
      </p>
    </div>
  );
}

interface SwitchProps {
  label: string;
  help: string;
  on: boolean;
  onChange: (on: boolean) => void;
}

export function Switch({ label, help, on, onChange }: SwitchProps) {
  const id = useId();
  return (
    <div className="setting">
      <label htmlFor={id}>{label}</label>
      <button
        id={id}
        type="button"
        role="switch"
        className="switch"
        aria-checked={on}
        onClick={() => onChange(!on)}
      />
      <p className="muted">{help}</p>
    </div>
  );
}
