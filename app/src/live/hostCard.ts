// A node of a running host: its CPUs, its memory, and the part of both that is the marked tenant's.
import type { Tenant, Tick } from "../engine/generated";
import { type CardLine, paintLines, paintMemoryCells } from "../stage/measured";
import { paintNodeCard } from "../stage/nodeCard";
import type { Scene } from "../stage/scene";
import type { Rect } from "../ui/canvas";
import { bytes, known, percent, plural } from "../ui/format";
import { MEANINGS } from "./meanings";
import { byteRate, rate } from "./wording";

function linesOf(
  { machine, palette }: Scene,
  tick: Tick,
  node: number,
  marked: Tenant | undefined,
  isWide: boolean,
): CardLine[] {
  const [figures, cpus] = [tick.nodes[node], machine?.nodes[node]?.cpu_count ?? 0];
  if (!figures) return [];
  const { id, cpu_pct, memory_bytes, memory_used_bytes: used } = figures;
  const socket = tick.sockets.find(({ nodes }) => nodes.length === 1 && nodes[0] === id);
  const held = marked?.bytes_by_node ? (marked.bytes_by_node[id] ?? 0) : null;
  const threads = marked?.threads_by_node[id] ?? 0;
  const lines: (CardLine | false | undefined)[] = [
    {
      name: [cpus > 0 ? plural(cpus, "CPU") : "no CPUs"],
      value: [cpus > 0 ? `${percent(cpu_pct)} busy` : "", percent(cpu_pct)],
      gauge: { share: Number(cpu_pct) / 100, colour: palette.load(cpu_pct ?? 0) },
    },
    {
      name: ["memory used", "used"],
      value: [isWide ? `${bytes(used)} of ${bytes(memory_bytes)}` : bytes(used)],
      gauge: { share: Number(used) / Number(memory_bytes), colour: palette.muted },
    },
    marked && {
      name: [marked.name, `${marked.name.slice(0, 8)}…`],
      value: [held === 0 ? "none" : bytes(held)],
      gauge: { share: Number(held) / marked.bytes, colour: palette.node(node) },
    },
    marked && { name: ["its threads", "threads"], value: [String(threads)] },
    socket && { name: ["memory reads", "read"], value: [byteRate(socket.read_bytes_per_s)] },
    { name: ["page cache", "cache"], value: [bytes(figures.file_bytes)], meaning: MEANINGS.pageCache },
    Boolean(figures.hugetlb_bytes) && {
      name: ["hugetlb"],
      value: [bytes(figures.hugetlb_bytes)],
      meaning: MEANINGS.hugetlb,
    },
    { name: ["allocations"], value: [rate(figures.allocations_per_s)], meaning: MEANINGS.allocations },
    {
      name: ["allocation misses", "misses"],
      value: [rate(figures.misses_per_s)],
      meaning: MEANINGS.allocationMisses,
    },
    Boolean(figures.promotions_per_s) && {
      name: ["promotions"],
      value: [rate(figures.promotions_per_s)],
      meaning: MEANINGS.promotions,
    },
  ];
  return lines.filter((line) => !!line);
}

/** The node's memory in cells: the marked tenant's, the rest in use, the page cache, and what is free. */
function paintMemory(scene: Scene, tick: Tick, node: number, area: Rect, marked: Tenant | undefined): void {
  const { id = 0, memory_bytes: all, memory_used_bytes: used, file_bytes: cache } = tick.nodes[node] ?? {};
  if (!all || !known(used)) return;
  paintMemoryCells(scene, area, [
    { end: (marked?.bytes_by_node?.[id] ?? 0) / all, colour: scene.palette.node(node) },
    { end: (used - (cache ?? 0)) / all, colour: scene.palette.muted },
    { end: used / all, colour: scene.palette.lineStrong },
  ]);
}

export function paintHostCard(
  scene: Scene,
  tick: Tick,
  node: number,
  card: Rect,
  marked: Tenant | undefined,
): void {
  const { machine } = scene;
  const lines = linesOf(scene, tick, node, marked, card.w >= 234);
  paintNodeCard(scene, node, card, {
    tile: lines[0],
    paintContents(room) {
      // Only a lone node has the room, and a key for them.
      if (paintLines(scene, room, lines) && machine?.links.length === 0 && room.free.h >= 24)
        paintMemory(scene, tick, node, room.free, marked);
    },
  });
}
