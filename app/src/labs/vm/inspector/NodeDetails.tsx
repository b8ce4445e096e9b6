import { useCloseUp } from "../../../state/closeUps";
import { itemAt } from "../../../state/items";
import { machineOf } from "../../../state/session";
import { LinkButton } from "../../../ui/Button";
import { bytes, plural } from "../../../ui/format";
import { Across, type Line, type Moment } from "../../../workbench/inspector/Across";
import { Capacity, LinksOf, queueLines } from "../../../workbench/inspector/Hardware";
import type { PaneProps } from "../../../workbench/lab";
import { zoomTo } from "../machine/zoom";
import { coreNodes } from "../vms";
import { VmChips } from "./Summary";

export function NodeDetails({ picture, lane, node }: PaneProps & { node: number }) {
  const machine = machineOf(picture.scenario);
  const view = itemAt(machine.nodes, node);
  const nodeOf = coreNodes(machine);
  const seats = useCloseUp(lane.run)?.vm?.vms ?? [];
  const isHere = (vm: number) =>
    Boolean(
      seats[vm]?.cores.some((core) => nodeOf[core] === node) ||
        seats[vm]?.memory.some(([home]) => home === node),
    );
  const read = ({ run, frame }: Moment, field: string) => run.node(node, field)(frame);
  const vcpus = ({ detail }: Moment) =>
    detail?.vm?.vms.flatMap((seat) => seat?.cores ?? []).filter((core) => nodeOf[core] === node).length;
  const lines: Line[] = [
    { label: "vCPUs", read: (at) => String(vcpus(at) ?? "unknown") },
    { label: "Memory used", read: (at) => bytes(read(at, "memory_bytes")) },
    ...queueLines(picture, read),
  ];
  return (
    <>
      <p className="muted small">
        Server {view.server} · socket {view.socket} · {plural(view.cpu_count, "core")} ·{" "}
        {bytes(view.memory_bytes)}
      </p>
      <Across picture={picture} lines={lines} />
      <VmChips lane={lane} only={isHere} />
      <LinkButton onClick={() => zoomTo("node", view.id)}>Zoom in on its cores</LinkButton>
      <LinksOf machine={machine} node={node} />
      {view.memory_bytes > 0 && <Capacity machine={machine} part={view} />}
    </>
  );
}
