import { fullShare, NodeMatrix } from "../../charts/NodeMatrix";
import { Ramp } from "../../stage/Key";
import { useCloseUp } from "../../state/closeUps";
import { machineOf, type Picture } from "../../state/session";
import { select, useView } from "../../state/view";
import { percent } from "../../ui/format";
import type { PaneViewProps } from "../../workbench/lab";
import { matrixOf } from "./moment";

export function Matrix({ picture, lane, size }: PaneViewProps) {
  const detail = useCloseUp(lane.run);
  return (
    <NodeMatrix
      machine={machineOf(picture.scenario)}
      size={size}
      rates={detail ? matrixOf(detail) : new Float32Array()}
      empty={picture.faults ? "No faults yet" : "No requests at this moment"}
      selection={useView((view) => view.selection)}
      onChoose={(chosen) => select(chosen, lane.index)}
    />
  );
}

export function MatrixKey({ picture }: { picture: Picture }) {
  return (
    <>
      <p>Each cell is a share of all {picture.faults ? "page faults so far" : "requests at this moment"}.</p>
      <Ramp look="ink" from="none" to={`${percent(100 * fullShare(machineOf(picture.scenario)))} or more`} />
      <p>Cells on the diagonal are local: the thread and the memory are on the same node.</p>
    </>
  );
}
