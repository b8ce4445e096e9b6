// Who asks whom: rows are the nodes that ask, columns the nodes that hold the data.

import { sum } from "d3";
import type { MachineView } from "../engine/generated";
import type { Selection } from "../state/selection";
import { useTheme } from "../theme/theme";
import {
  type Context,
  centre,
  clamp,
  contains,
  fillBox,
  inset,
  type Pen,
  type Rect,
  strokeBox,
  write,
} from "../ui/canvas";
import { percent } from "../ui/format";
import type { Size } from "../ui/useSize";
import { CanvasView } from "./CanvasView";
import { TableBehind } from "./TableBehind";

const AXIS = 44;
const MARGIN = 12;

/** Ink is full where one node sends everything to one node, which is the same in every pane at every time. */
export const fullShare = ({ nodes }: MachineView) =>
  1 / (nodes.filter((node) => node.cpu_count > 0).length || 1);

function square(size: Size, count: number): Rect {
  const side = Math.min(size.width - AXIS - MARGIN, size.height - AXIS - MARGIN, count * 130);
  return {
    x: (size.width - side + AXIS - MARGIN) / 2,
    y: (size.height - side + AXIS - MARGIN) / 2,
    w: side,
    h: side,
  };
}

function paintAxes(pen: Pen, { nodes }: MachineView, area: Rect): void {
  const { context, palette } = pen;
  const pitch = area.w / nodes.length;
  const style = { colour: palette.muted, align: "center", room: area.w + 24 } as const;
  write(pen, ["node that holds the page", "page’s node"], { x: centre(area).x, y: area.y - 32 }, style);
  context.save();
  context.rotate(-Math.PI / 2);
  write(pen, ["node that runs the thread", "thread’s node"], { x: -centre(area).y, y: area.x - 34 }, style);
  context.restore();
  const every = 2 ** Math.max(0, Math.ceil(Math.log2(22 / pitch)));
  nodes.forEach(({ id }, i) => {
    fillBox(context, { x: area.x + i * pitch + 1, y: area.y - 4, w: pitch - 2, h: 2 }, 0, palette.node(i));
    fillBox(context, { x: area.x - 4, y: area.y + i * pitch + 1, w: 2, h: pitch - 2 }, 0, palette.node(i));
    if (i % every !== 0) return;
    const middle = (i + 0.5) * pitch;
    write(pen, `${id}`, { x: area.x + middle, y: area.y - 14 }, { weight: 600, align: "center" });
    write(pen, `${id}`, { x: area.x - 8, y: area.y + middle }, { weight: 600, align: "right" });
  });
}

interface Props {
  machine: MachineView;
  size: Size;
  /** Row by row, in any unit. */
  rates: Float32Array;
  /** Shown where there is no traffic. */
  empty: string;
  selection: Selection | undefined;
  onChoose: (selection: Selection | undefined) => void;
}

export function NodeMatrix({ machine, size, rates, empty, selection, onChoose }: Props) {
  const palette = useTheme((theme) => theme.palette);
  const pair = selection?.kind === "pair" ? selection : undefined;
  const count = machine.nodes.length;
  const area = square(size, count);
  const pitch = area.w / count;
  const roomy = pitch >= 16;
  const radius = roomy ? 4 : 0;
  const cell = (from: number, to: number) =>
    inset({ x: area.x + to * pitch, y: area.y + from * pitch, w: pitch, h: pitch }, roomy ? 1.5 : 0);

  function paint(context: Context): void {
    const pen = { context, palette };
    paintAxes(pen, machine, area);
    if (!roomy) fillBox(context, area, 0, palette.raised);
    const [total, full] = [sum(rates), fullShare(machine)];
    rates.forEach((rate, i) => {
      const ink = 0.9 * Math.min(1, rate / total / full) ** 0.6 || 0;
      if (!roomy && ink < 0.01) return;
      const [from, to] = [Math.floor(i / count), i % count];
      const box = cell(from, to);
      if (roomy) fillBox(context, box, radius, palette.raised);
      context.globalAlpha = ink;
      fillBox(context, box, radius, palette.text);
      context.globalAlpha = 1;
      if (roomy && from === to) strokeBox(context, box, radius, palette.muted, 1.5);
      if (pitch < 30 || rate === 0) return;
      const colour = ink > 0.5 ? palette.panel : palette.text;
      const style = {
        size: clamp(pitch / 4.5, 12, 18),
        weight: 600,
        align: "center",
        colour,
        room: pitch,
      } as const;
      write(pen, Number.isNaN(rate) ? "?" : percent((100 * rate) / total), centre(box), style);
    });
    if (!(total > 0)) {
      fillBox(context, area, radius, palette.raised);
      write(pen, empty, centre(area), {
        align: "center",
        colour: palette.muted,
      });
    }
    if (pair) strokeBox(context, inset(cell(pair.from, pair.to), -3), radius + 3, palette.text, 2);
  }

  const at = (from: number, to: number) =>
    ({
      kind: "pair",
      from: clamp(Math.floor(from), 0, count - 1),
      to: clamp(Math.floor(to), 0, count - 1),
    }) as const;
  const table = () => {
    const [names, total] = [machine.nodes.map(({ id }) => `Node ${id}`), sum(rates)];
    const rows = names.map((name, from) => [
      name,
      ...names.map((_, to) => (100 * (rates[from * count + to] ?? Number.NaN)) / total),
    ]);
    return [{ title: "Traffic between nodes, in % of all", head: ["From", ...names], rows }];
  };
  return (
    <>
      <TableBehind make={table} />
      <CanvasView
        label="Traffic matrix"
        size={size}
        onChoose={onChoose}
        paint={paint}
        pick={(point) =>
          contains(area, point) ? at((point.y - area.y) / pitch, (point.x - area.x) / pitch) : undefined
        }
        move={(dx, dy) => (pair ? at(pair.from + dy, pair.to + dx) : at(0, 0))}
      />
    </>
  );
}
