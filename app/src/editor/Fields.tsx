// The form for any table of the schema: values, sub-tables and lists of rows.

import { type ReactNode, use, useState } from "react";
import { asArray, asTable, valueAt } from "../state/document";
import { Button } from "../ui/Button";
import { addRow, removeRow } from "./changes";
import { FormContext, useChanges } from "./form";
import { ProblemNote, Prose } from "./Prose";
import { applies, type Field, type FieldOf, is } from "./schema";
import { rowDetails, rowTitle, singular } from "./summary";
import { ValueField } from "./ValueField";

/** Keeps the form quick with 128 nodes and thousands of links. */
const ROWS_AT_A_TIME = 40;

export function Fields({ fields, parent }: { fields: Field[]; parent?: string }) {
  const { document } = use(FormContext);
  const siblings = asTable(parent ? valueAt(document, parent) : document);
  return fields.map((field) => {
    if (!applies(field, siblings)) return null;
    const path = parent ? `${parent}.${field.name}` : field.name;
    if (is(field, "rows")) return <Rows key={path} field={field} path={path} />;
    if (!is(field, "group")) return <ValueField key={path} field={field} path={path} />;
    return (
      <Section key={path} label={field.label} help={field.help}>
        <Fields fields={field.shape.fields} parent={path} />
      </Section>
    );
  });
}

interface SectionProps {
  label: string;
  help?: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Section({ label, help, action, children }: SectionProps) {
  return (
    <section className="editor-section">
      <header>
        <h2>{label}</h2>
        {action}
        {help && (
          <p className="editor-help">
            <Prose text={help} />
          </p>
        )}
      </header>
      {children}
    </section>
  );
}

function Rows({ field, path }: { field: FieldOf<"rows">; path: string }) {
  const { document, problem, outdated, attempt } = useChanges();
  const [open, setOpen] = useState<number>();
  const [limit, setLimit] = useState(ROWS_AT_A_TIME);
  const count = asArray(valueAt(document, path)).length;
  const { fields, min, max } = field.shape;
  const noun = singular(field.label);

  async function add() {
    if (!(await attempt(() => addRow(document, path, fields)))) return;
    setOpen(count);
    setLimit(Math.max(limit, count + 1));
  }

  async function remove(index: number) {
    if (await attempt(() => removeRow(document, path, index))) setOpen(undefined);
  }

  const addButton = (
    <Button look="quiet" disabled={count >= max} onClick={add}>
      <span aria-hidden="true">+</span> Add {noun.toLowerCase()}
    </Button>
  );
  return (
    <Section label={field.label} help={field.help} action={addButton}>
      <ProblemNote problem={outdated ? undefined : problem} />
      <ul className="editor-rows">
        {[...Array(Math.min(count, limit)).keys()].map((index) => (
          <Row
            key={index}
            field={field}
            path={path}
            index={index}
            open={open === index}
            onToggle={() => setOpen(open === index ? undefined : index)}
            onRemove={count > min ? () => remove(index) : undefined}
          />
        ))}
      </ul>
      {count > limit && (
        <Button look="quiet" onClick={() => setLimit(limit + 4 * ROWS_AT_A_TIME)}>
          Show more ({count - limit} left)
        </Button>
      )}
    </Section>
  );
}

interface RowProps {
  field: FieldOf<"rows">;
  path: string;
  index: number;
  open: boolean;
  onToggle(): void;
  onRemove: (() => void) | undefined;
}

function Row({ field, path, index, open, onToggle, onRemove }: RowProps) {
  const row = asTable(valueAt(use(FormContext).document, `${path}.${index}`));
  const title = rowTitle(singular(field.label), row, index);
  return (
    <li className="editor-row">
      <div className="editor-row-head">
        <button type="button" className="editor-row-toggle" aria-expanded={open} onClick={onToggle}>
          <b>{title}</b> <span>{rowDetails(field.shape.fields, row)}</span>
        </button>
        <Button look="quiet icon" aria-label={`Remove ${title}`} disabled={!onRemove} onClick={onRemove}>
          <Cross />
        </Button>
      </div>
      {open && (
        <div className="editor-row-body">
          <Fields fields={field.shape.fields} parent={`${path}.${index}`} />
        </div>
      )}
    </li>
  );
}

export function Cross() {
  return (
    <svg className="editor-cross" viewBox="0 0 12 12" aria-hidden="true">
      <path d="M2 2l8 8M10 2l-8 8" />
    </svg>
  );
}
