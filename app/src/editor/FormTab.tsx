import { memo, useMemo } from "react";
import { Fields, Section } from "./Fields";
import { type Form, FormContext, type FormPage } from "./form";
import { is, readFields } from "./schema";

interface Props extends Form {
  schema: unknown;
  page: FormPage;
}

// Memoised, because the editor around it redraws with the playhead.
export const FormTab = memo(function FormTab({ schema, page: { tables, runKeys }, document, apply }: Props) {
  const fields = useMemo(() => readFields(schema), [schema]);
  const form = useMemo(() => ({ document, apply }), [document, apply]);
  const named = (names: string[]) => names.flatMap((name) => fields.filter((field) => field.name === name));
  const [first, ...others] = named(tables);
  return (
    <FormContext value={form}>
      <div className="editor-form">
        {first && is(first, "group") && <Fields fields={first.shape.fields} parent={first.name} />}
        <Fields fields={others} />
        {runKeys && (
          <Section label="Simulation">
            <Fields fields={named(runKeys)} />
          </Section>
        )}
      </div>
    </FormContext>
  );
});
