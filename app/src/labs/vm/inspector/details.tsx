import type { Selection } from "../../../state/selection";
import { hardwareDetails } from "../../../workbench/inspector/Hardware";
import type { Details, PaneProps } from "../../../workbench/lab";
import { vmsOf } from "../vms";
import { NodeDetails } from "./NodeDetails";
import { VmDetails } from "./VmDetails";

export function details(pane: PaneProps, selection: Selection | undefined): Details | null {
  if (selection?.kind !== "vm") return hardwareDetails(pane, selection, NodeDetails);
  const view = vmsOf(pane.lane.run)[selection.vm];
  return view ? [view.name, <VmDetails key="vm" {...pane} vm={selection.vm} view={view} />] : null;
}
