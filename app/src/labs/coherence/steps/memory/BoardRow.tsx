// The structure as global memory holds it, or as one socket's cache does.
import type { CodeView, Life, ObjectView, Slot } from "../../../../engine/generated";
import { nodeColour } from "../../../../theme/palette";
import { duration } from "../../../../ui/format";
import { socketName } from "../../setup";
import { arrowPaths, type BoardLayout, levels } from "./layout";
import { ObjectBox } from "./ObjectBox";

export const LIFE_NAMES: Record<Life, string> = { live: "", waiting: "held", free: "free" };
const CHARACTER_WIDTH = 7.3;

interface Props {
  layout: BoardLayout;
  slots: Slot[];
  /** Unset for global memory. */
  socket?: number;
  /** Those of this socket. */
  threads: CodeView[];
  /** The label of the thread that has just strayed into freed memory. */
  culprit: string | undefined;
}

export function inWords(slot: Slot, object: ObjectView | null, slots: Slot[]): string {
  if (!object) return `${slot.name}: not cached`;
  const facts = [
    object.shape === "other" ? `another type (${object.text})` : object.text,
    object.next !== null && `points to ${slots[object.next]?.name}`,
    object.stale_s !== null && `stale for ${duration(object.stale_s)}`,
    object.dirty && "dirty",
    LIFE_NAMES[slot.life],
  ];
  return `${slot.name}: ${facts.filter(Boolean).join(", ")}`;
}

function Label({ layout, socket, threads }: Pick<Props, "layout" | "socket" | "threads">) {
  const [name, rest] = socket === undefined ? ["Global", "memory"] : [socketName(socket), "cache"];
  const who = threads.length > 1 ? `${threads.length} threads` : threads[0]?.label;
  if (!layout.beside) {
    return (
      <text className="row-label" x={5} y={11 - layout.middle}>
        {name} {rest} <tspan className="who">{who && `· ${who}`}</tspan>
      </text>
    );
  }
  return [name, rest, who].map((line, i) => (
    <text
      key={line ?? i}
      className={i === 2 ? "row-label who" : "row-label"}
      x={6}
      y={(who ? -9 : -2) + 13.5 * i}
    >
      {line}
    </text>
  ));
}

/** The threads' variables that point at a slot, as a tag beneath it. */
function Pointers({ names }: { names: string }) {
  const half = (names.length * CHARACTER_WIDTH) / 2 + 5;
  return (
    <g className="variable">
      <path d={`M0,-1.5l4,4H${half}v12H${-half}V2.5H-4z`} />
      <text y={11}>{names}</text>
    </g>
  );
}

export function BoardRow({ layout, slots, socket, threads, culprit }: Props) {
  const { box, x } = layout;
  const objects = slots.map((slot) =>
    socket === undefined ? slot.in_memory : (slot.cached[socket] ?? null),
  );
  const links = levels(
    objects.flatMap((object, from) => (object?.next == null ? [] : { from, to: object.next, object })),
  );
  const strayed = threads.some(({ label }) => label === culprit);
  // Marks this socket's copies of memory that is free, or holds another type by now.
  const verdictAt = (i: number) => {
    const [slot, copy] = [slots[i], objects[i]];
    const isGone = copy && (slot?.life === "free" || slot?.in_memory.shape !== copy.shape);
    return strayed && isGone ? "fails" : undefined;
  };
  const highest = Math.max(...links.map(({ level }) => level));
  const told = slots.map((slot, i) => inWords(slot, objects[i] ?? null, slots));
  const title = socket === undefined ? "Global memory" : `${socketName(socket)} cache`;
  return (
    // biome-ignore lint/a11y/noInteractiveElementToNoninteractiveRole: a group in a drawing is no control
    <g
      role="img"
      aria-label={`${title}. ${told.join("; ")}`}
      transform={`translate(0,${layout.y((socket ?? -1) + 1) + layout.middle})`}
      style={socket === undefined ? undefined : { color: nodeColour(socket) }}
    >
      <Label layout={layout} socket={socket} threads={threads} />
      {slots.map(({ name, life }, i) => {
        const names = threads.flatMap(({ pointers }) =>
          pointers.flatMap(([each, slot]) => (slot === i ? each : [])),
        );
        return (
          <g key={name} data-verdict={verdictAt(i)} transform={`translate(${x(i)},0)`}>
            <title>{told[i]}</title>
            <ObjectBox
              object={objects[i] ?? null}
              life={socket === undefined ? life : undefined}
              box={box}
              showsAge={layout.showsAges}
            />
            <g transform={`translate(0,${box.height / 2})`}>
              {socket === undefined && (
                <text className="life" y={12}>
                  {LIFE_NAMES[life]}
                </text>
              )}
              {names.length > 0 && <Pointers names={names.join(",")} />}
            </g>
          </g>
        );
      })}
      {links.map((link) => {
        const { line, head } = arrowPaths(layout, link, highest);
        const life = socket === undefined ? slots[link.from]?.life : undefined;
        return (
          <g
            key={link.from}
            className="arrow"
            data-verdict={verdictAt(link.to)}
            data-stale={link.object.stale_s !== null}
            data-life={life}
          >
            <path d={line} />
            <path d={head} />
          </g>
        );
      })}
    </g>
  );
}
