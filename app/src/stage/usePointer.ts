// Clicking things on the stage, and dragging them to another node.
import { type PointerEvent, type RefObject, useRef, useState } from "react";
import { useEnded } from "../state/ended";
import type { Selection } from "../state/selection";
import type { Lane } from "../state/session";
import { select } from "../state/view";
import { contains, type Point } from "../ui/canvas";
import { pointIn, type Size } from "../ui/useSize";
import type { Flow } from "./flows";
import { distanceTo } from "./polyline";
import type { Hit } from "./scene";

const LINK_REACH = 8;
const DRAG_THRESHOLD = 5;

export interface Painted {
  hits: Hit[];
  flows: Flow[];
}

/** What may be dragged, and where to. Targets are node indexes. */
export interface Dragging {
  movable: (thing: Selection) => boolean;
  targetAt: (at: Point, origin: Point) => number | null;
  caption: (target: number | null) => string;
  drop: (thing: Selection, target: number) => void;
}

interface Drag extends Point {
  thing: Selection;
  target: number | null;
}

function thingAt({ hits, flows }: Painted, point: Point): Selection | undefined {
  const hit = hits.findLast((each) => each.selection && contains(each, point));
  if (hit) return hit.selection;
  const [nearest] = flows
    .map(({ link, visible, width }) => ({ link, distance: distanceTo(visible, point) - width / 2 }))
    .sort((a, b) => a.distance - b.distance);
  return nearest && nearest.distance < LINK_REACH ? { kind: "link", link: nearest.link } : undefined;
}

export function usePointer(lane: Lane, size: Size, painted: RefObject<Painted>, dragging?: Dragging) {
  const press = useRef<{ at: Point; thing: Selection | undefined } | null>(null);
  const [drag, setDrag] = useState<Drag | null>(null);
  const ended = useEnded(lane);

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
      if (drag || Math.hypot(at.x - origin.x, at.y - origin.y) >= DRAG_THRESHOLD)
        setDrag({ ...at, thing, target: dragging.targetAt(at, origin) });
    },
    onPointerUp(event: PointerEvent<HTMLElement>) {
      if (!press.current) return;
      const target = dragging?.targetAt(pointIn(event, size), press.current.at) ?? null;
      if (!drag) select(press.current.thing, lane.index);
      else if (target !== null) dragging?.drop(drag.thing, target);
      release();
    },
    onPointerCancel: release,
  };
  return { drag, handlers };
}
