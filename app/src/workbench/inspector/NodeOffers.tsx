// What other labs offer to show of the selected node.
import { useContext } from "react";
import { valueAt } from "../../state/document";
import { report } from "../../state/session";
import { Button } from "../../ui/Button";
import { LabsContext, type PaneProps } from "../lab";

export function NodeOffers({ picture, lane, node }: PaneProps & { node: number }) {
  const offers = useContext(LabsContext).flatMap(({ onNode }) => onNode ?? []);
  const hasLoad =
    valueAt(picture.scenario.document, "machine") && lane.run.peak(lane.run.node(node, "wait_ns")) > 0;
  if (!hasLoad) return null;
  return offers.map(({ label, open }) => (
    <Button
      key={label}
      onClick={() => open({ picture, lane }, node).catch(report("The node could not be opened"))}
    >
      {label}
    </Button>
  ));
}
