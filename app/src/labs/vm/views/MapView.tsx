// Each VM against each node: where its vCPUs run, and where its memory lies.
import { CanvasView } from "../../../charts/CanvasView";
import { TableBehind } from "../../../charts/TableBehind";
import { KeyItem } from "../../../stage/Key";
import { useCloseUp } from "../../../state/closeUps";
import { machineOf } from "../../../state/session";
import { select, useView } from "../../../state/view";
import { useTheme } from "../../../theme/theme";
import { type Context, clamp, fillBox, strokeBox, write } from "../../../ui/canvas";
import type { PaneViewProps } from "../../../workbench/lab";
import { occupancy } from "../machine/board";
import { ClassKey } from "../machine/MachineKey";
import { paintClass } from "../marks";
import { serverIds, vmColour, vmsOf } from "../vms";

const [NAME_WIDTH, NAME_HEIGHT, TOP, MARGIN] = [75, 10, 20, 11];

export function MapView({ picture, lane, size }: PaneViewProps) {
  const machine = machineOf(picture.scenario);
  const { palette } = useTheme();
  const vms = vmsOf(lane.run);
  const held = occupancy(machine, useCloseUp(lane.run)?.vm);
  const chosen = useView(({ selection }) => (selection?.kind === "vm" ? selection.vm : -1));
  const row = Math.min(30, (size.height - TOP - 6) / Math.max(1, vms.length));
  // Names take turns in two columns where rows are too low for them, and beyond that only some rows have one.
  const needed = Math.ceil(NAME_HEIGHT / row);
  const [nameColumns, namedEvery] = needed <= 2 ? [needed, 1] : [1, needed];
  const left = MARGIN + nameColumns * NAME_WIDTH;
  const column = (size.width - left - MARGIN) / machine.nodes.length;
  const cells = held.flatMap(({ cores, memory }, node) =>
    vms.flatMap((_, vm) => {
      const vcpus = cores.flat().filter((other) => other === vm).length;
      const bytes = memory.find(([other]) => other === vm)?.[1] ?? 0;
      return vcpus + bytes > 0 ? { node, vm, vcpus, bytes } : [];
    }),
  );

  function paintFrame(context: Context): void {
    const pen = { context, palette };
    const several = serverIds(machine).length > 1;
    const small = { size: clamp(row - 2, 10.5, 12), colour: palette.muted };
    for (const vm of vms.keys()) {
      const band = { x: MARGIN, y: TOP + vm * row, w: size.width - 2 * MARGIN, h: row };
      if (vm % 2 === 0) fillBox(context, band, 0, palette.raised);
      if (vm === chosen) strokeBox(context, band, 0, palette.text);
    }
    for (const [vm, { name, class: kind }] of vms.entries()) {
      if (vm % namedEvery !== 0) continue;
      const [x, y] = [MARGIN + (vm % nameColumns) * NAME_WIDTH, TOP + (vm + 0.5) * row];
      paintClass(context, kind, { x: x + 7, y }, 3.6, palette.muted);
      write(
        pen,
        [name, `${name.slice(0, 7)}…`],
        { x: x + 15, y },
        { ...small, colour: palette.text, room: NAME_WIDTH - 17 },
      );
    }
    for (const [node, { id, server }] of machine.nodes.entries()) {
      if (several && machine.nodes[node - 1]?.server === server) continue;
      const span = several ? machine.nodes.filter((other) => other.server === server).length : 1;
      const x = left + node * column;
      fillBox(context, { x, y: 4, w: 1, h: TOP - 4 + vms.length * row }, 0, palette.line);
      const names = several ? [`Server ${server}`, `S${server}`] : [`Node ${id}`, String(id)];
      write(pen, names, { x: x + 4, y: 11 }, { ...small, room: span * column - 5 });
    }
  }

  function paint(context: Context): void {
    paintFrame(context);
    for (const { node, vm, vcpus, bytes } of cells) {
      const { cpu_count = 1, memory_bytes = 1 } = machine.nodes[node] ?? {};
      const [x, y] = [left + node * column, TOP + vm * row];
      const h = Math.max(2, ((row - 1) * bytes) / memory_bytes);
      if (bytes > 0) fillBox(context, { x: x + 1, y: y + row - h, w: column - 1, h }, 0, vmColour(vm));
      if (vcpus === 0) continue;
      context.fillStyle = palette.text;
      context.beginPath();
      const radius = 0.36 * Math.min(row, column) * Math.sqrt(Math.min(1, vcpus / cpu_count));
      context.arc(x + column / 2 + 0.5, y + row / 2, Math.max(1.3, radius), 0, 2 * Math.PI);
      context.fill();
    }
  }

  const inRange = (vm: number) => (vms[vm] ? ({ kind: "vm", vm } as const) : undefined);
  const table = () => [
    {
      title: "VMs on nodes at the playhead",
      head: ["VM", "Node", "vCPUs", "Memory (bytes)"],
      rows: cells.map(({ node, vm, vcpus, bytes }) => [vms[vm]?.name, machine.nodes[node]?.id, vcpus, bytes]),
    },
  ];
  return (
    <>
      <TableBehind make={table} />
      <CanvasView
        label="VMs against nodes"
        size={size}
        paint={paint}
        pick={({ y }) => inRange(Math.floor((y - TOP) / row))}
        move={(_, dy) => inRange(clamp(chosen + dy, 0, vms.length - 1))}
        onChoose={(selection) => select(selection, lane.index)}
      />
    </>
  );
}

export function MapKey() {
  return (
    <>
      <p>Each row is a VM, and each column a node. Click a row for its VM.</p>
      <KeyItem mark="vcpus">its vCPUs on that node: larger for more</KeyItem>
      <KeyItem mark="">its memory on that node: taller for more</KeyItem>
      <ClassKey />
    </>
  );
}
