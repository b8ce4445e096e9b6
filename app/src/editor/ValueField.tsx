// One labelled value. Typed text is sent on Enter or on leaving the field, and stays if it is refused.

import { type KeyboardEvent, type ReactNode, use, useId, useRef, useState } from "react";
import type { Problem } from "../engine/generated";
import { plainProblem } from "../engine/transport";
import { laterValues, variantsSetting } from "../state/document";
import { duration } from "../ui/format";
import { Select } from "../ui/Select";
import { FormContext, useValue } from "./form";
import { ProblemNote, Prose } from "./Prose";
import { choicesOf, type Field, type FieldOf, is } from "./schema";
import { formatValue, parseValue } from "./values";

interface Props<F = Field> {
  field: F;
  /** The dotted key. */
  path: string;
}

export function ValueField({ field, path }: Props) {
  if (is(field, "choice")) return <ChoiceField field={field} path={path} />;
  return is(field, "switch") ? (
    <SwitchField field={field} path={path} />
  ) : (
    <TypedField field={field} path={path} />
  );
}

interface ControlAttributes {
  id: string;
  name: string;
  "aria-invalid": boolean;
  "aria-describedby": string;
}

interface FrameProps extends Props {
  problem: Problem | undefined;
  wide?: boolean;
  children(attributes: ControlAttributes): ReactNode;
}

function Frame({ field, path, problem, wide, children }: FrameProps) {
  const id = useId();
  const { document } = use(FormContext);
  const own = variantsSetting(document, path).length;
  const later = laterValues(document, path).map(({ atS, value }) =>
    `From ${atS >= 1 ? `${Number(atS.toFixed(2))} s` : duration(atS)}: ${formatValue(value)} ${field.unit ?? ""}`.trim(),
  );
  const described = `${id}-unit ${id}-help ${id}-problem`;
  return (
    <div className={wide ? "editor-field wide" : "editor-field"}>
      <label htmlFor={id}>{field.label}</label>
      <div className="editor-control">
        {children({ id, name: path, "aria-invalid": problem !== undefined, "aria-describedby": described })}
        {field.unit && (
          <span className="editor-unit" id={`${id}-unit`}>
            {field.unit}
          </span>
        )}
      </div>
      {field.help && (
        <p className="editor-help" id={`${id}-help`}>
          <Prose text={field.help} />
        </p>
      )}
      {later.length > 0 && <p className="editor-later">{later.join(" · ")}</p>}
      {own > 0 && (
        <p className="editor-later">
          {own === 1 ? "One variant has its own value." : `${own} variants have their own values.`}
        </p>
      )}
      <ProblemNote problem={problem} id={`${id}-problem`} />
    </div>
  );
}

function ChoiceField({ field, path }: Props<FieldOf<"choice">>) {
  const { value, problem, send } = useValue(path);
  return (
    <Frame field={field} path={path} problem={problem}>
      {(attributes) => (
        <Select
          {...attributes}
          options={[field.optional && { id: "", label: "Not set" }, ...choicesOf(field)]}
          value={formatValue(value)}
          onChange={(id) => send(id || null)}
        />
      )}
    </Frame>
  );
}

function SwitchField({ field, path }: Props) {
  const { value, problem, send } = useValue(path);
  return (
    <Frame field={field} path={path} problem={problem}>
      {(attributes) => (
        <input
          {...attributes}
          type="checkbox"
          checked={value === true}
          onChange={(event) => send(event.target.checked)}
        />
      )}
    </Frame>
  );
}

function useTyping(field: Field, path: string) {
  const { value, later, problem, setProblem, send } = useValue(path);
  const [typed, setTyped] = useState<string>();
  // Enter followed by leaving the field must not send the same change twice.
  const sending = useRef<string>(undefined);
  const saved = formatValue(value);

  function revert() {
    setTyped(undefined);
    setProblem(undefined);
  }

  async function commit() {
    if (typed === undefined || typed === sending.current) return;
    // After a mid-run change, typing the starting value is a change too: the one back.
    if (typed === saved && later.length === 0) return revert();
    const parsed = parseValue(field, typed);
    if ("error" in parsed) return setProblem(plainProblem(parsed.error));
    sending.current = typed;
    const accepted = await send(parsed.value);
    sending.current = undefined;
    if (accepted) setTyped((now) => (now === typed ? undefined : now));
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter" && !is(field, "matrix")) commit();
    if (event.key === "Escape" && typed !== undefined) {
      event.stopPropagation();
      revert();
    }
  }

  const onChange = (event: { target: { value: string } }) => setTyped(event.target.value);
  return { saved, problem, input: { value: typed ?? saved, onChange, onKeyDown, onBlur: commit } };
}

/** More characters than fit beside a label. */
const LONG_TEXT = 16;
const MOST_MATRIX_ROWS_SHOWN = 12;

function TypedField({ field, path }: Props) {
  const { saved, problem, input } = useTyping(field, path);
  const matrix = is(field, "matrix");
  const shared = {
    ...input,
    placeholder: field.optional ? "not set" : undefined,
    readOnly: field.readOnly,
    spellCheck: false,
  };
  const lines = Math.min(Math.max(input.value.split("\n").length, 2), MOST_MATRIX_ROWS_SHOWN);
  return (
    <Frame field={field} path={path} problem={problem} wide={matrix || saved.length > LONG_TEXT}>
      {(attributes) =>
        matrix ? (
          <textarea {...attributes} {...shared} className="field editor-matrix" rows={lines} wrap="off" />
        ) : (
          <input
            {...attributes}
            {...shared}
            className="field"
            autoComplete="off"
            inputMode={is(field, "number") ? "decimal" : "text"}
          />
        )
      }
    </Frame>
  );
}
