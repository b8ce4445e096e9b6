import type { Life, ObjectView } from "../../../../engine/generated";
import type { Picture } from "../../../../state/session";
import { kindOf } from "../../setup";
import { ObjectBox } from "./ObjectBox";

const ITEM: ObjectView = { shape: "item", text: "", next: null, stale_s: null, dirty: false };

const MARKS: [string, ObjectView | null, Life?][] = [
  ["an item, with its key and pointer", ITEM],
  ["a stale copy, with its age", { ...ITEM, stale_s: 0 }],
  ["dirty: not yet written back", { ...ITEM, dirty: true }],
  ["not cached", null],
  ["held back: freed, but not yet safe to reuse", ITEM, "waiting"],
  ["free (hatched column): ready for reuse", ITEM, "free"],
  ["reused as another type", { ...ITEM, shape: "other" }],
];

export function MemoryKey({ picture }: { picture: Picture }) {
  return (
    <>
      {MARKS.map(([meaning, object, life]) => (
        <p key={meaning} className="key-item">
          <svg className="board sample" viewBox="-16 -10 32 20" aria-hidden="true">
            <ObjectBox object={object} life={life} box={{ width: 26, height: 16 }} />
          </svg>
          {meaning}
        </p>
      ))}
      {kindOf(picture) === "list" ? (
        <p>
          A column is one address. A tag beneath a box is a thread’s variable that points there. ▸ marks the
          line that runs next; <s>struck</s> lines do nothing under this scheme.
        </p>
      ) : (
        <p>A column is one address. These are a few of the table’s buckets.</p>
      )}
    </>
  );
}
