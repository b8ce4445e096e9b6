// A node of a pasted host. A card has a line only for what the paste told.
import type { HostCard, HostPicture } from "../engine/generated";
import { type CardLine, paintLines, paintMemoryCells } from "../stage/measured";
import { paintNodeCard } from "../stage/nodeCard";
import type { Scene } from "../stage/scene";
import type { Rect } from "../ui/canvas";
import { bytes, known, type Maybe, percent, quantity } from "../ui/format";

/** A use of memory below this share of its node gets no line. */
const NOTABLE_SHARE = 0.05;
const FRAME_HEIGHT = 62;
const LINE_HEIGHT = 26;

const WIDE_CARD = 234;

/** The gauges have the colours of the cells, and so are their key. */
type Colours = Record<"own" | "used" | "cache_bytes" | "shmem_bytes" | "unused_huge_bytes", string>;

function linesOf(
  { cards }: HostPicture,
  card: HostCard,
  colours: Partial<Colours>,
  isWide: boolean,
): CardLine[] {
  const { own = "", used: other = "" } = colours;
  // A value is written before its name, and must leave room for it.
  const fitting = (long: string, short: string) => (isWide ? [long, short] : [short]);
  const { cpus, memory_bytes: all, free_bytes: free, program_bytes: held, threads_pct } = card;
  const gauge = (pct: Maybe, colour: string) => ({ share: Number(pct) / 100, colour });
  const use = (name: string[], key: "cache_bytes" | "shmem_bytes" | "unused_huge_bytes") =>
    known(card[key]) &&
    cards.some((any) => Number(any[key]) >= NOTABLE_SHARE * Number(any.memory_bytes)) && {
      name,
      value: [bytes(card[key])],
      gauge: gauge((100 * card[key]) / Number(all), colours[key] ?? ""),
    };
  const lines: (CardLine | false)[] = [
    known(threads_pct) && {
      name: ["program’s threads", "threads"],
      meaning: "The share of the program’s threads that run on this node.",
      value: [threads_pct === 0 ? "none" : percent(threads_pct)],
      gauge: gauge(threads_pct, own),
    },
    known(held) && {
      name: ["program’s memory", "memory"],
      meaning: "How much of the program’s memory is on this node.",
      value: held === 0 ? ["none"] : fitting(`${bytes(held)}, ${percent(card.program_pct)}`, bytes(held)),
      gauge: gauge(card.program_pct, own),
    },
    known(card.traffic_gbps) && {
      name: ["memory traffic", "traffic"],
      value: fitting(
        `${quantity(card.traffic_gbps, "GB/s")}, ${percent(card.traffic_pct)}`,
        percent(card.traffic_pct),
      ),
      gauge: gauge(card.traffic_pct, own),
    },
    all === 0 && { name: ["memory"], value: ["none"] },
    known(all) &&
      all > 0 &&
      (known(free)
        ? {
            name: fitting("memory in use", "in use"),
            value: fitting(`${bytes(all - free)} of ${bytes(all)}`, percent(100 - (100 * free) / all)),
            gauge: gauge(100 - (100 * free) / all, other),
          }
        : { name: ["memory"], value: [bytes(all)] }),
    use(["of that, unused huge pages", "unused huge pages", "huge"], "unused_huge_bytes"),
    use(["of that, page cache", "cache"], "cache_bytes"),
    use(["of that, tmpfs and shared", "tmpfs"], "shmem_bytes"),
    cpus !== null && { name: ["CPUs"], value: cpus ? [cpus, `${cpus.slice(0, 9)}…`] : ["none"] },
  ];
  return lines.filter((line) => !!line);
}

/** Of the fullest card, in pixels. */
export const cardHeight = (picture: HostPicture) =>
  FRAME_HEIGHT +
  LINE_HEIGHT * Math.max(...picture.cards.map((card) => linesOf(picture, card, {}, true).length));

function paintMemory(scene: Scene, card: HostCard, colours: Colours, area: Rect): void {
  const { memory_bytes: all, free_bytes: free } = card;
  if (!all || !known(free) || area.h < 24) return;
  // What Linux could give back stands next to what is free.
  const [cache, huge, shmem] = [card.cache_bytes ?? 0, card.unused_huge_bytes ?? 0, card.shmem_bytes ?? 0];
  const parts = [
    { end: card.program_bytes ?? 0, colour: colours.own },
    { end: all - free - cache - huge - shmem, colour: colours.used },
    { end: all - free - cache - huge, colour: colours.shmem_bytes },
    { end: all - free - cache, colour: colours.unused_huge_bytes },
    { end: all - free, colour: colours.cache_bytes },
  ];
  paintMemoryCells(
    scene,
    { ...area, h: area.h - 4 },
    parts.map(({ end, colour }) => ({ end: end / all, colour })),
  );
}

export function paintCard(scene: Scene, picture: HostPicture, node: number, area: Rect): void {
  const card = picture.cards[node];
  if (!card) return;
  const { palette } = scene;
  const colours: Colours = {
    own: palette.node(node),
    used: palette.shared,
    cache_bytes: palette.lineStrong,
    shmem_bytes: palette.freed,
    unused_huge_bytes: palette.hot,
  };
  const lines = linesOf(picture, card, colours, area.w >= WIDE_CARD);
  paintNodeCard(scene, node, area, {
    name: `${picture.noun} ${picture.machine.nodes[node]?.id}`,
    hot: card.is_flagged,
    tile: lines[0],
    paintContents: (room) => paintLines(scene, room, lines) && paintMemory(scene, card, colours, room.free),
  });
}

export const cardTable = ({ machine, noun, cards }: HostPicture) => ({
  title: `${noun}s`,
  head: [
    noun,
    "CPUs",
    "Memory (bytes)",
    "Free (bytes)",
    "Program’s threads (%)",
    "Program’s memory (bytes)",
    "Traffic (GB/s)",
    "Devices",
  ],
  rows: machine.nodes.map(({ id }, node) => {
    const { cpus, memory_bytes, free_bytes, threads_pct, program_bytes, traffic_gbps } = cards[
      node
    ] as HostCard;
    const devices = (machine.devices ?? []).filter((device) => device.node === id).map(({ name }) => name);
    return [id, cpus, memory_bytes, free_bytes, threads_pct, program_bytes, traffic_gbps, devices.join(" ")];
  }),
});
