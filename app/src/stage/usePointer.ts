// Clicking things on the stage, and dragging a thread to another node.
import { type PointerEvent, type RefObject, useRef, useState } from "react";
import { edit, playheadForEdit } from "../state/actions";
import { useEnded } from "../state/ended";
import type { Selection } from "../state/selection";
import type { Lane, Picture } from "../state/session";
import { select } from "../state/view";
import { contains, type Point } from "../ui/canvas";
import { pointIn, type Size } from "../ui/useSize";
import type { Flow } from "./flows";
import type { Layout } from "./layout";
import { distanceTo } from "./polyline";
import type { Hit } from "./scene";

const LINK_REACH = 8;
const DRAG_THRESHOLD = 5;

export interface Painted {
  hits: Hit[];
  flows: Flow[];
}

interface Drag extends Point {
  thread: number;
  target: number | null;
}

function thingAt({ hits, flows }: Painted, point: Point): Selection | undefined {
  const hit = hits.findLast((each) => contains(each, point));
  if (hit) return hit.selection;
  const [nearest] = flows
    .map(({ link, visible, width }) => ({ link, distance: distanceTo(visible, point) - width / 2 }))
    .sort((a, b) => a.distance - b.distance);
  return nearest && nearest.distance < LINK_REACH ? { kind: "link", link: nearest.link } : undefined;
}

export function usePointer(
  { scenario }: Picture,
  lane: Lane,
  size: Size,
  layout: Layout,
  painted: RefObject<Painted>,
) {
  const press = useRef<{ at: Point; thing: Selection | undefined } | null>(null);
  const [drag, setDrag] = useState<Drag | null>(null);
  const ended = useEnded(lane);
  const { nodes } = scenario.machine;
  const movable = (thing?: Selection) => (thing?.kind === "thread" && !scenario.trace ? thing.thread : null);

  function targetAt(at: Point, origin: Point): number | null {
    const node = layout.cards.findIndex((card) => contains(card, at) && !contains(card, origin));
    return !ended && nodes[node]?.cpu_count ? node : null;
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
          movable(thing) !== null && !ended ? "grab" : thing ? "pointer" : "";
        return;
      }
      const { at: origin, thing } = press.current;
      const thread = movable(thing);
      if (thread === null || (!drag && Math.hypot(at.x - origin.x, at.y - origin.y) < DRAG_THRESHOLD)) return;
      setDrag({ ...at, thread, target: targetAt(at, origin) });
    },
    onPointerUp(event: PointerEvent<HTMLElement>) {
      if (!press.current) return;
      const node = nodes[targetAt(pointIn(event, size), press.current.at) ?? -1];
      if (!drag) select(press.current.thing, lane.index);
      else if (node) {
        edit({
          kind: "move_thread",
          variant: lane.index,
          thread: drag.thread,
          node: node.id,
          at_s: playheadForEdit(),
        });
      }
      release();
    },
    onPointerCancel: release,
  };
  return { drag, handlers };
}
