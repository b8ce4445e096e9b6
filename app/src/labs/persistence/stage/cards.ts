// The CPU, the cache and the device as cards.
import { sort } from "d3";
import { bar, blankCard, caption, edgeCard } from "../../../stage/cardParts";
import type { Scene } from "../../../stage/scene";
import { clamp, inset, type Rect, write } from "../../../ui/canvas";
import { bytes, capitalised, count, percent, quantity } from "../../../ui/format";
import { GLOSSARY } from "../../../ui/glossary";
import { DUTIES, metricHelp, ownAreas, PARTS, UNFENCED } from "../runs";

interface Row {
  names: string[];
  value: string;
  share: number;
  colour: string;
  meaning?: string;
}

const LINE_BYTES = 64;
const HEAD = 40;

function rowsOf({ run, frame, detail, palette }: Scene, part: number): Row[] {
  const now = detail?.persistence;
  if (part === 0) {
    return DUTIES.map(([key, name]) => {
      const pct = run.metric(key)(frame) || 0;
      return {
        names: [name, `${name.slice(0, 3)}.`],
        value: percent(pct),
        share: pct / 100,
        colour: palette.muted,
        meaning: metricHelp(key),
      };
    });
  }
  if (part === 1) {
    const lines = (now?.device.cache_bytes ?? Number.POSITIVE_INFINITY) / LINE_BYTES;
    const row = (names: string[], amount = 0, colour: string, meaning: string) => ({
      meaning,
      names,
      value: count(amount),
      share: amount / lines,
      colour,
    });
    return [
      row(["Dirty lines", "Dirty"], now?.dirty_lines, palette.dirty, GLOSSARY.dirty),
      row(["Not fenced", "Unfenced"], now?.flushing_lines, palette.flushing, UNFENCED),
    ];
  }
  const areas = sort(ownAreas(now), (area) => -area.bytes);
  return areas.map((area) => ({
    names: [capitalised(area.name), capitalised(area.name.split(" ").at(-1) ?? "")],
    value: bytes(area.bytes),
    share: area.bytes / (areas[0]?.bytes ?? 1),
    colour: palette[area.traffic],
    meaning: "The space that this structure takes on the device.",
  }));
}

function subtitle({ detail }: Scene, part: number): string[] {
  const device = detail?.persistence?.device;
  if (!device) return [];
  const [cache, capacity] = [bytes(device.cache_bytes), bytes(device.capacity_bytes)];
  const latency = quantity(device.latency_ns, "ns");
  const place = device.is_remote ? "across a link" : "local";
  return (
    [
      ["its time so far", "time"],
      [`${cache}, volatile`, cache],
      [`${capacity}, ${place}, ${latency}`, `${place}, ${latency}`, latency],
    ][part] ?? []
  );
}

/** `alarm` says that the power has failed. */
export function paintCard(scene: Scene, part: number, card: Rect, alarm: string | undefined): void {
  const { palette } = scene;
  const room = inset(card, card.w < 90 ? 6 : 8);
  blankCard(scene, part, card);
  write(scene, PARTS[part] ?? "", { x: room.x, y: room.y + 8 }, { size: 14, weight: 600 });
  const note = part === 0 && alarm ? { colour: palette.danger, weight: 600 } : { colour: palette.muted };
  // A low card has no second line.
  const below = room.h < 26 ? [] : subtitle(scene, part);
  write(scene, part === 0 && alarm ? alarm : below, { x: room.x, y: room.y + 25 }, { ...note, room: room.w });
  const all = rowsOf(scene, part);
  // A low, wide card has its rows beside its title.
  const list =
    room.h < 110 && room.w > 250
      ? { ...room, x: room.x + 0.5 * room.w, w: 0.5 * room.w }
      : { ...room, y: room.y + HEAD, h: room.h - HEAD };
  const pitch = clamp(list.h / Math.max(4, all.length), 15, 76);
  for (const [index, { names, value, share, colour, meaning }] of all
    .slice(0, Math.floor((list.h + 3) / pitch))
    .entries()) {
    const y = list.y + index * pitch;
    caption(scene, { ...list, y, h: 15 }, names, [value], meaning);
    if (pitch >= 23) bar(scene, { ...list, y: y + 16, h: clamp(0.4 * pitch - 8, 3, 14) }, share, colour);
  }
  edgeCard(scene, part, card, alarm ? { colour: palette.danger, dashed: true } : { colour: palette.line });
}
