// The kind of work, with the keys that belong to it.
import { choicesOf } from "../../../editor/schema";
import { editAndReplay } from "../../../state/actions";
import { valueAt } from "../../../state/document";
import type { Picture } from "../../../state/session";
import { Popover } from "../../../ui/Popover";
import { Segmented } from "../../../ui/Segmented";
import { useField } from "../../../workbench/KeySetting";
import { useInForce } from "../../../workbench/useInForce";
import { DROP_GRAPH, WorkKeys } from "../../../workbench/WorkKeys";

export function WorkMenu({ picture }: { picture: Picture }) {
  const { document } = picture.scenario;
  const { now, editFor } = useInForce<string>(picture, "workload.kind");
  const graph = valueAt(document, "graph.name");
  const kinds = choicesOf(useField(picture, "workload.kind"));
  const current = kinds.find(({ id }) => id === now);
  const choose = (value: string) =>
    editAndReplay(
      ...(graph ? [DROP_GRAPH] : []),
      // A typed string is a textbook's, whose policies see every access.
      ...(value === "string" ? [{ kind: "set", key: "client.seeing", value: "every-access" } as const] : []),
      // The note speaks of the old work.
      ...(value === now ? [] : [{ kind: "set", key: "note", value: null } as const]),
      editFor(value),
    );
  return (
    <span className="phrase">
      as
      <Popover label={`Work: ${current?.label}`} className="select" face={current?.label}>
        {() => (
          <div className="settings">
            <Segmented label="Kind of work" options={kinds} value={now} onChange={choose} />
            <p className="muted small">{current?.help}</p>
            <WorkKeys picture={picture} />
          </div>
        )}
      </Popover>
    </span>
  );
}
