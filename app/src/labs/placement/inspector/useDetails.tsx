import { useCloseUps } from "../../../state/closeUps";
import type { Selection } from "../../../state/selection";
import { machineOf } from "../../../state/session";
import { hardwareDetails } from "../../../workbench/inspector/Hardware";
import type { Details, PaneProps } from "../../../workbench/lab";
import { NodeDetails, PairDetails } from "./Hardware";
import { ThreadDetails } from "./ThreadDetails";

export function useDetails(pane: PaneProps, selection: Selection | undefined): Details | null {
  const { picture, lane } = pane;
  const machine = machineOf(picture.scenario);
  const threadName = useCloseUps((all) =>
    selection?.kind === "thread" ? all[lane.run.id]?.placement?.threads[selection.thread]?.name : undefined,
  );
  switch (selection?.kind) {
    case "pair": {
      const [from, to] = [machine.nodes[selection.from], machine.nodes[selection.to]];
      if (!from || !to) return null;
      return [
        `Traffic from node ${from.id} to node ${to.id}`,
        <PairDetails key="pair" picture={picture} {...selection} />,
      ];
    }
    case "thread":
      if (threadName === undefined) return null;
      return [threadName, <ThreadDetails key="thread" {...pane} thread={selection.thread} />];
    default:
      return hardwareDetails(pane, selection, NodeDetails);
  }
}
