// The kind of work, with the keys that belong to it.
import { applies, is } from "../../../editor/schema";
import { asTable, valueAt } from "../../../editor/values";
import { edit, editAndReplay } from "../../../state/actions";
import type { Picture } from "../../../state/session";
import { Popover } from "../../../ui/Popover";
import { Segmented } from "../../../ui/Segmented";
import { OpenButton } from "../../../workbench/FileInput";
import { KeySetting, useField } from "../../../workbench/KeySetting";

export function WorkMenu({ picture }: { picture: Picture }) {
  const { document } = picture.scenario;
  const workload = asTable(valueAt(document, "workload"));
  const graph = valueAt(document, "graph.name");
  const [table, kind] = [useField(picture, "workload"), useField(picture, "workload.kind")];
  const kinds =
    kind && is(kind, "choice") ? kind.shape.options.map((option) => ({ ...option, id: option.value })) : [];
  const current = kinds.find(({ id }) => id === workload.kind);
  const own =
    table && is(table, "group")
      ? table.shape.fields.filter((field) => field.when && applies(field, workload))
      : [];
  const dropGraph = { kind: "set", key: "graph", value: null } as const;
  const choose = (value: string) =>
    editAndReplay(
      ...(graph ? [dropGraph] : []),
      // A typed string is a textbook's, whose policies see every access.
      ...(value === "string" ? [{ kind: "set", key: "client.seeing", value: "every-access" } as const] : []),
      // The note speaks of the old work.
      ...(value === workload.kind ? [] : [{ kind: "set", key: "note", value: null } as const]),
      { kind: "set", key: "workload.kind", value },
    );
  return (
    <span className="phrase">
      as
      <Popover label={`Work: ${current?.label}`} className="select" face={current?.label}>
        {() => (
          <div className="settings">
            <Segmented label="Kind of work" options={kinds} value={String(workload.kind)} onChange={choose} />
            <p className="muted small">{current?.help}</p>
            {typeof graph === "string" ? (
              <p className="spread">
                <span className="clipped">On the graph in {graph}</span>
                <button type="button" className="link" onClick={() => edit(dropGraph)}>
                  Use a generated one
                </button>
              </p>
            ) : (
              own.map(({ name }) => (
                <KeySetting
                  key={name}
                  picture={picture}
                  name={`workload.${name}`}
                  onChange={(value) => editAndReplay({ kind: "set", key: `workload.${name}`, value })}
                />
              ))
            )}
            <OpenButton className="button">Use a trace or a graph of your own…</OpenButton>
          </div>
        )}
      </Popover>
    </span>
  );
}
