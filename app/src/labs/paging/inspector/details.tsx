import type { Selection } from "../../../state/selection";
import type { Details, PaneProps } from "../../../workbench/lab";
import { CLIENT, linkName, nodeName, SWITCH, serverOf, setupAt } from "../setup";
import { ClientDetails, ThreadDetails } from "./ClientDetails";
import { LinkDetails, SwitchDetails } from "./Network";
import { ServerDetails } from "./ServerDetails";

export function details(pane: PaneProps, selection: Selection | undefined): Details | null {
  const { picture, lane } = pane;
  const { diagram } = picture.scenario;
  switch (selection?.kind) {
    case "node": {
      const { node } = selection;
      if (node >= diagram.nodes) return null;
      if (node === CLIENT) return [nodeName(node), <ClientDetails key="client" {...pane} />];
      if (node === SWITCH) return [nodeName(node), <SwitchDetails key="switch" {...pane} />];
      return [nodeName(node), <ServerDetails key="server" {...pane} server={serverOf(node)} />];
    }
    case "link":
      if (!diagram.links[selection.link]) return null;
      return [
        linkName(diagram, selection.link),
        <LinkDetails key="link" picture={picture} link={selection.link} />,
      ];
    case "thread":
      if (selection.thread >= setupAt(lane, 0).threads) return null;
      return [
        `Thread ${selection.thread}`,
        <ThreadDetails key="thread" picture={picture} thread={selection.thread} />,
      ];
    default:
      return null;
  }
}
