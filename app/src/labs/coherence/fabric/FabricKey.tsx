import { KeyItem } from "../../../stage/Key";
import type { Picture } from "../../../state/session";
import { isStructure } from "../setup";

export function FabricKey({ picture }: { picture: Picture }) {
  return (
    <>
      <div className="key-pairs">
        <KeyItem mark="line-clean">up-to-date line</KeyItem>
        <KeyItem mark="line-stale">stale line</KeyItem>
        <KeyItem mark="line-dirty">dirty line</KeyItem>
        <KeyItem mark="line-absent">not cached</KeyItem>
        <KeyItem mark="fabric-line">line in transit</KeyItem>
        <KeyItem mark="fabric-message">message</KeyItem>
        <KeyItem mark="fabric-stalled">stalled socket</KeyItem>
        {isStructure(picture) && <KeyItem mark="line-freed">freed, but held back</KeyItem>}
      </div>
      <p>
        Each cell is one cache line of the shared data, at the same place on every card. A card’s counts cover
        the run so far. A wider link carries more traffic.
      </p>
    </>
  );
}
