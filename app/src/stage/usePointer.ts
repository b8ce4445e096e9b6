// Clicking things on the stage, and dragging them to another node.
import { type PointerEvent, type RefObject, useRef, useState } from "react";
import { TOO_LATE, useEnded } from "../state/ended";
import type { Selection } from "../state/selection";
import { select } from "../state/view";
import { contains, type Point, type Rect } from "../ui/canvas";
import { pointIn } from "../ui/useSize";
import type { PaneViewProps } from "../workbench/lab";
import type { Flow } from "./flows";
import { distanceTo } from "./polyline";
import type { Hit } from "./scene";

const LINK_REACH = 8;
const DRAG_THRESHOLD = 5;

export interface Painted {
  hits: Hit[];
  flows: Flow[];
}

/** What may be dragged to another node with CPUs. */
export interface Dragging {
  /** As in "Move to node 2". */
  verb: string;
  movable: (thing: Selection) => boolean;
  /** `node` is an id. */
  drop: (thing: Selection, node: number) => void;
}

interface Drag extends Point {
  thing: Selection;
  /** A node index. */
  target: number | null;
  caption: string;
}

function thingAt({ hits, flows }: Painted, point: Point): Selection | undefined {
  const hit = hits.findLast((each) => each.selection && contains(each, point));
  if (hit) return hit.selection;
  const [nearest] = flows
    .map(({ link, visible, width }) => ({ link, distance: distanceTo(visible, point) - width / 2 }))
    .sort((a, b) => a.distance - b.distance);
  return nearest && nearest.distance < LINK_REACH ? { kind: "link", link: nearest.link } : undefined;
}

export function usePointer(
  { picture, lane, size }: PaneViewProps,
  cards: Rect[],
  painted: RefObject<Painted>,
  dragging?: Dragging,
) {
  const press = useRef<{ at: Point; thing: Selection | undefined } | null>(null);
  const [drag, setDrag] = useState<Drag | null>(null);
  const ended = useEnded(lane);

  function targetAt(at: Point, origin: Point) {
    const index = cards.findIndex((card) => contains(card, at) && !contains(card, origin));
    const node = picture.scenario.machine?.nodes[index];
    return !ended && node?.cpu_count ? { index, id: node.id } : null;
  }

  function release(): void {
    press.current = null;
    setDrag(null);
  }

  const handlers = {
    onPointerDown(event: PointerEvent<HTMLElement>) {
      if (event.button !== 0) return;
      const at = pointIn(event, size);
      press.current = { at, thing: thingAt(painted.current, at) };
      event.currentTarget.setPointerCapture(event.pointerId);
    },
    onPointerMove(event: PointerEvent<HTMLElement>) {
      const at = pointIn(event, size);
      if (!press.current) {
        const thing = thingAt(painted.current, at);
        event.currentTarget.style.cursor =
          thing && dragging?.movable(thing) && !ended ? "grab" : thing ? "pointer" : "";
        return;
      }
      const { at: origin, thing } = press.current;
      if (!thing || !dragging?.movable(thing)) return;
      if (!drag && Math.hypot(at.x - origin.x, at.y - origin.y) < DRAG_THRESHOLD) return;
      const target = targetAt(at, origin);
      const caption = target
        ? `${dragging.verb} to node ${target.id}`
        : ended
          ? TOO_LATE
          : "Drop on another node";
      setDrag({ ...at, thing, target: target?.index ?? null, caption });
    },
    onPointerUp(event: PointerEvent<HTMLElement>) {
      if (!press.current) return;
      const target = targetAt(pointIn(event, size), press.current.at);
      if (!drag) select(press.current.thing, lane.index);
      else if (target) dragging?.drop(drag.thing, target.id);
      release();
    },
    onPointerCancel: release,
  };
  return { drag, handlers };
}
