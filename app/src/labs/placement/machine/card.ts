// A node's card. It sheds detail as it shrinks: words first, then pages and threads, until only its load is left.
import { sum } from "d3";
import type { NodeView } from "../../../engine/generated";
import { bar, blankCard, caption, cardRadius, edgeCard } from "../../../stage/cardParts";
import { centre, clamp, fillBox, inset, type Rect, widthOf, write } from "../../../ui/canvas";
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
const BUSY = "How much of its capacity this node’s memory controller is using. Near 100%, requests queue.";

type Reader = (field: string) => number;

function header(scene: MachineScene, role: CardRole, view: NodeView, read: Reader, area: Rect): void {
  const { context, palette, faults } = scene;
  const y = area.y + area.h / 2;
  const wide = area.w >= 104 + 10 * String(scene.machine.nodes.at(-1)?.id).length;
  const dot = wide ? 10 : area.w >= 64 ? 7 : 3;
  const tall = dot === 3 ? 10 : dot;
  fillBox(context, { x: area.x, y: y - tall / 2, w: dot, h: tall }, dot / 2, palette.node(role.node));
  const x = area.x + dot * 1.4 + 1.5;
  const value = read(faults ? "memory_bytes" : "share_pct");
  const figure =
    area.w < 40 || view.memory_bytes === 0 || !known(value) ? "" : faults ? bytes(value) : percent(value);
  const name = write(
    context,
    palette,
    wide ? `Node ${view.id}` : `${view.id}`,
    { x, y },
    { size: wide ? 14 : 12, weight: 600 },
  );
  const style = {
    weight: area.w >= 64 ? 700 : 400,
    align: "right",
    colour: role.worst ? palette.hot : palette.text,
    room: area.x + area.w - x - name - 3,
  } as const;
  const size = wide && !faults && area.h >= 14 ? 18 : area.w >= 72 ? 14 : 12;
  if (!figure) return;
  scene.hits.push({ ...area, meaning: faults ? HELD : SHARE });
  const right = area.x + area.w;
  const paint = (each: number, at: number) =>
    write(context, palette, figure, { x: at, y }, { ...style, size: each });
  // The figure shrinks a little to make room for its noun. All cards measure the same one, so that they agree.
  for (const each of faults || !wide ? [] : [size, 16, 14].filter((smaller) => smaller <= size)) {
    const room = style.room - widthOf(context, palette, "99%", { ...style, size: each }) - 9;
    const small = { align: "right", size: 11, colour: palette.muted, room } as const;
    const noun = write(context, palette, ["of requests", "of load"], { x: right, y: y + 1.5 }, small);
    if (noun > 0) return void paint(value >= 99.5 ? each - 3 : each, right - noun - 3);
  }
  // Smaller type is better than no figure.
  [size, size - 2].some((each) => paint(each, right));
}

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
      BUSY,
    );
}

function paintDetail(scene: MachineScene, role: CardRole, view: NodeView, read: Reader, card: Rect): void {
  const { context, palette } = scene;
  const inner = inset(card, clamp(Math.min(card.w, card.h) * 0.07, 4, 12));
  const gap = clamp(card.h * 0.04, 3, 9);
  let top = inner.y;
  const bottom = inner.y + inner.h;
  const take = (h: number, after = gap): Rect => {
    top += h + after;
    return { ...inner, y: top - h - after, h };
  };
  const note = (text: string[], area: Rect) =>
    write(context, palette, text, { x: area.x, y: centre(area).y }, { colour: palette.muted, room: area.w });

  header(scene, role, view, read, take(clamp(card.h * 0.13, 12, 20)));
  if (card.h >= 46) {
    const area = take(
      clamp(card.h * (role.mostThreads > 16 ? 0.17 : 0.115), 8, role.mostThreads > 16 ? 44 : 22),
    );
    if (role.threads.length > 0) paintThreads(scene, role, area);
    else if (area.h >= 11)
      note(
        view.cpu_count > 0
          ? ["no threads", "idle"]
          : view.slow_tier
            ? SLOW_TIER
            : ["memory only, no CPUs", "no CPUs"],
        area,
      );
  }
  if (view.memory_bytes === 0) {
    if (bottom - top >= 12) note(["no memory", view.cpu_count > 0 ? "no RAM" : "empty"], take(12));
    return;
  }
  const captionHeight = card.h >= 104 && card.w >= 76 ? clamp(card.h * 0.12, 18, 24) : 0;
  controller(scene, read, take(clamp(card.h * 0.065, 5, 12), captionHeight || gap), captionHeight);

  const used = read("memory_bytes");
  const footer = card.h >= 168 && card.w >= 76 ? 24 : bottom - top >= 22 ? 7 : 0;
  if (footer > 0) bar(scene, { ...inner, y: bottom - 3, h: 3 }, used / view.memory_bytes, palette.muted);
  if (footer > 7) {
    const fill = [`${bytes(used)} of ${bytes(view.memory_bytes)}`, bytes(used)];
    caption(
      scene,
      { ...inner, y: bottom - 21, h: 16 },
      ["memory"],
      fill,
      "How much of this node’s memory is in use.",
    );
  }
  if (bottom - footer - top >= 5)
    paintCardPages(scene, role.node, { ...inner, y: top, h: bottom - footer - top });
}

/** Too small for parts: the whole card takes the colour of its load, and a gauge repeats it. */
function paintTile(scene: MachineScene, view: NodeView, read: Reader, card: Rect, radius: number): void {
  const { context, palette, faults } = scene;
  const busy = read("busy_pct");
  const ink = busy > 0.5 ? palette.onLoad(busy) : palette.text;
  if (busy > 0.5) fillBox(context, card, radius, palette.load(busy));
  const gauge = (card.w - 4) * Math.min(1, (faults ? pageShare(scene, read) : busy) / 100);
  if (gauge > 0) fillBox(context, { x: card.x + 2, y: card.y + card.h - 4, w: gauge, h: 2 }, 0, ink);
  if (card.h < 14) return;
  write(context, palette, `${view.id}`, centre(card), {
    size: 11,
    weight: 600,
    align: "center",
    colour: ink,
    room: card.w,
  });
}

export function paintCard(scene: MachineScene, role: CardRole, card: Rect): void {
  const { palette, run, frame } = scene;
  const view = scene.machine.nodes[role.node] as NodeView;
  const read: Reader = (field) => run.node(role.node, field)(frame);
  blankCard(scene, role.node, card, role.worst ? palette.hot : undefined);
  if (card.w >= 36 && card.h >= 30) paintDetail(scene, role, view, read, card);
  else paintTile(scene, view, read, card, cardRadius(card));
  edgeCard(scene, role.node, card, {
    colour: role.worst ? palette.hot : view.slow_tier ? palette.lineStrong : palette.line,
    width: role.worst ? 2 : 1,
    dashed: view.slow_tier,
    ringed: role.target,
  });
}
