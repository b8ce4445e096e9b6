import { memo, useMemo } from "react";
import type { Catalog } from "../engine/generated";
import { Fields, Section } from "./Fields";
import { type Form, FormContext } from "./form";
import { is, readFields } from "./schema";

interface Props extends Form {
  schema: Catalog["schema"];
  /** The scenario's table to edit. */
  table: "machine" | "workload" | "trace";
}

/** Keys of the scenario itself that are shown under the workload. */
const RUN_KEYS = ["seed", "epoch_ms"];

// Memoised, because the editor around it redraws with the playhead.
export const FormTab = memo(function FormTab({ schema, table, document, apply }: Props) {
  const fields = useMemo(() => readFields(schema), [schema]);
  const form = useMemo(() => ({ document, apply }), [document, apply]);
  const root = fields.find(({ name }) => name === table);
  return (
    <FormContext value={form}>
      <div className="editor-form">
        {root && is(root, "group") && <Fields fields={root.shape.fields} parent={table} />}
        {table !== "machine" && (
          <Section label="Simulation">
            <Fields fields={fields.filter(({ name }) => RUN_KEYS.includes(name))} />
          </Section>
        )}
      </div>
    </FormContext>
  );
});
