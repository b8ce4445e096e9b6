import { useEffect, useId, useRef, useState } from "react";

interface Props {
  label: string;
  value: number;
  min: number;
  max: number;
  describe: (value: number) => string;
  onCommit: (value: number) => void;
}

/** Whole numbers, committed on release, so that a drag is one step to undo. */
export function Slider({ label, value, min, max, describe, onCommit }: Props) {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  // The value follows only once the runs are computed; until then the thumb stays where it was left.
  const [draft, setDraft] = useState<{ value: number; over: number } | null>(null);
  if (draft && draft.over !== value) setDraft(null);
  const shown = draft?.value ?? value;
  useEffect(() => {
    // React's onChange fires throughout a drag; the element's own event waits for its end.
    const element = input.current;
    const commit = () => element && onCommit(element.valueAsNumber);
    element?.addEventListener("change", commit);
    return () => element?.removeEventListener("change", commit);
  }, [onCommit]);
  return (
    <div className="setting slider">
      <label htmlFor={id}>{label}</label>
      <span>{describe(shown)}</span>
      <input
        ref={input}
        id={id}
        type="range"
        min={min}
        max={max}
        value={shown}
        onBlur={() => setDraft(null)}
        aria-valuetext={describe(shown)}
        onChange={(event) => setDraft({ value: event.target.valueAsNumber, over: value })}
      />
    </div>
  );
}
