// What a node's card holds. It sheds detail as it shrinks: words first, then pages and threads.
import { sum } from "d3";
import type { NodeView } from "../../../engine/generated";
import { bar, caption, type Room } from "../../../stage/cardParts";
import { CONTROLLER_BUSY, paintNodeCard } from "../../../stage/nodeCard";
import { itemAt } from "../../../state/items";
import { centre, clamp, type Rect, write } from "../../../ui/canvas";
import { bytes, known, percent } from "../../../ui/format";
import { paintCardPages } from "../pages";
import type { MachineScene } from "./scene";
import { paintThreads } from "./threads";

export interface CardRole {
  node: number;
  threads: number[];
  /** The most threads on any node, so that all cards share one arrangement. */
  mostThreads: number;
  worst: boolean;
  /** A dragged thread would land here. */
  target: boolean;
}

const SLOW_TIER = [
  "slow tier (CXL or similar), no CPUs",
  "slow tier (CXL), no CPUs",
  "slow tier, no CPUs",
  "slow tier",
  "no CPUs",
];

const SHARE = "The share of all memory requests that this node’s memory is serving.";
const HELD = "The memory that the recorded pages take on this node.";

type Reader = (field: string) => number;

const pageShare = ({ machine, run, frame }: MachineScene, read: Reader) =>
  (100 * read("memory_bytes")) / sum(machine.nodes, (_, node) => run.node(node, "memory_bytes")(frame));

/** The controller's load; on a fault trace, which has none, the node's share of the pages. */
function controller(scene: MachineScene, read: Reader, area: Rect, captionHeight: number): void {
  const { palette, faults } = scene;
  const value = faults ? pageShare(scene, read) : read("busy_pct");
  bar(scene, area, value / 100, faults ? palette.shared : palette.load(value));
  if (captionHeight === 0) return;
  const below = { ...area, y: area.y + area.h + 1, h: 16 + (captionHeight - 18) / 2 };
  if (faults) caption(scene, below, ["share of pages", "pages"], [percent(value)]);
  else
    caption(
      scene,
      below,
      area.w >= 116 ? ["controller"] : [],
      known(value) ? [`${percent(value)} busy`, percent(value)] : [percent(value)],
      CONTROLLER_BUSY,
    );
}

function paintDetail(
  scene: MachineScene,
  role: CardRole,
  view: NodeView,
  read: Reader,
  card: Rect,
  room: Room,
): void {
  const { palette } = scene;
  const gap = clamp(card.h * 0.04, 3, 9);
  const note = (text: string[], area: Rect) =>
    write(scene, text, { x: area.x, y: centre(area).y }, { colour: palette.muted, room: area.w });

  room.takeTop(gap);
  if (card.h >= 46) {
    const crowded = role.mostThreads > 16;
    const area = room.takeTop(clamp(card.h * (crowded ? 0.17 : 0.115), 8, crowded ? 44 : 22), gap);
    const cpuless = view.slow_tier ? SLOW_TIER : ["memory only, no CPUs", "no CPUs"];
    if (role.threads.length > 0) paintThreads(scene, role, area);
    else if (area.h >= 11) note(view.cpu_count > 0 ? ["no threads", "idle"] : cpuless, area);
  }
  if (view.memory_bytes === 0) {
    if (room.free.h >= 12) note(["no memory", view.cpu_count > 0 ? "no RAM" : "empty"], room.takeTop(12));
    return;
  }
  const captionHeight = card.h >= 104 && card.w >= 76 ? clamp(card.h * 0.12, 18, 24) : 0;
  controller(scene, read, room.takeTop(clamp(card.h * 0.065, 5, 12), captionHeight || gap), captionHeight);

  const used = read("memory_bytes");
  const isCaptioned = card.h >= 168 && card.w >= 76;
  if (isCaptioned || room.free.h >= 22) {
    bar(scene, room.takeBottom(3), used / view.memory_bytes, palette.muted);
    room.takeBottom(isCaptioned ? 2 : 4);
  }
  if (isCaptioned) {
    const fill = [`${bytes(used)} of ${bytes(view.memory_bytes)}`, bytes(used)];
    caption(scene, room.takeBottom(16), ["memory"], fill, "How much of this node’s memory is in use.");
    room.takeBottom(3);
  }
  if (room.free.h >= 5) paintCardPages(scene, role.node, room.free);
}

export function paintCard(scene: MachineScene, role: CardRole, card: Rect): void {
  const { run, frame, faults } = scene;
  const view = itemAt(scene.machine.nodes, role.node);
  const read: Reader = (field) => run.node(role.node, field)(frame);
  const [value, busyPct] = [read(faults ? "memory_bytes" : "share_pct"), read("busy_pct")];
  const text = view.memory_bytes === 0 || !known(value) ? "" : faults ? bytes(value) : percent(value);
  paintNodeCard(scene, role.node, card, {
    figure: faults
      ? { text, meaning: HELD, size: 14 }
      : { text, meaning: SHARE, size: 18, nouns: ["of requests", "of load"] },
    terse: true,
    hot: role.worst,
    edge: { ringed: role.target },
    tile: { busyPct, gauge: { share: (faults ? pageShare(scene, read) : busyPct) / 100 } },
    paintContents: (room) => paintDetail(scene, role, view, read, card, room),
  });
}
