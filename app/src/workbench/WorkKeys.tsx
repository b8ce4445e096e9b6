// The keys that belong to the scenario's kind of work, and the way to work of one's own.
import { applies, is } from "../editor/schema";
import { edit, editAndReplay } from "../state/actions";
import { asTable, valueAt } from "../state/document";
import type { Picture } from "../state/session";
import { LinkButton } from "../ui/Button";
import { OpenButton } from "./FileInput";
import { useField } from "./KeySetting";
import { SettingInForce } from "./SettingInForce";
import { useInForce } from "./useInForce";

export const DROP_GRAPH = { kind: "set", key: "graph", value: null } as const;

/** `offers` picks among the keys by name, and by whether a graph file takes the place of generated work. */
export function WorkKeys({
  picture,
  offers = (_, onFile) => !onFile,
}: {
  picture: Picture;
  offers?: (name: string, onFile: boolean) => boolean;
}) {
  const { document } = picture.scenario;
  const workload = {
    ...asTable(valueAt(document, "workload")),
    kind: useInForce(picture, "workload.kind").now,
  };
  const graph = valueAt(document, "graph.name");
  const onFile = typeof graph === "string";
  const table = useField(picture, "workload");
  const fields = table && is(table, "group") ? table.shape.fields : [];
  return (
    <>
      {onFile && (
        <p className="spread">
          <span className="clipped">On the graph in {graph}</span>
          <LinkButton onClick={() => edit(DROP_GRAPH)}>Use a generated one</LinkButton>
        </p>
      )}
      {fields
        .filter((field) => field.when && applies(field, workload) && offers(field.name, onFile))
        .map(({ name }) => (
          <SettingInForce key={name} picture={picture} name={`workload.${name}`} apply={editAndReplay} />
        ))}
      <OpenButton className="button">Use a trace or a graph of your own…</OpenButton>
    </>
  );
}
