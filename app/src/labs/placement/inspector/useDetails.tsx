import { linkName, nodeName } from "../../../stage/machine/groups";
import { useCloseUps } from "../../../state/closeUps";
import type { Selection } from "../../../state/selection";
import { LinkDetails } from "../../../workbench/inspector/Hardware";
import type { Details, PaneProps } from "../../../workbench/lab";
import { NodeDetails, PairDetails } from "./Hardware";
import { ThreadDetails } from "./ThreadDetails";

export function useDetails(pane: PaneProps, selection: Selection | undefined): Details | null {
  const { picture, lane } = pane;
  const { machine } = picture.scenario;
  const threadName = useCloseUps((all) =>
    selection?.kind === "thread" ? all[lane.run.id]?.placement?.threads[selection.thread]?.name : undefined,
  );
  switch (selection?.kind) {
    case "node":
      if (!machine.nodes[selection.node]) return null;
      return [nodeName(machine, selection.node), <NodeDetails key="node" {...pane} node={selection.node} />];
    case "link":
      if (!machine.links[selection.link]) return null;
      return [
        linkName(machine, selection.link),
        <LinkDetails key="link" picture={picture} link={selection.link} />,
      ];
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
      return null;
  }
}
