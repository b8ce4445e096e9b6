// Explains the painted figure that is under the pointer, or that was tapped.
import { type RefObject, useEffect, useRef, useState } from "react";
import { contains } from "../ui/canvas";
import { Tooltip } from "../ui/Term";
import { placedIn } from "../ui/useSize";
import type { Hit } from "./scene";
import type { Painted } from "./usePointer";

interface Props {
  stage: RefObject<HTMLElement | null>;
  painted: RefObject<Painted>;
  zoom: number;
}

export function Meanings({ stage, painted, zoom }: Props) {
  const anchor = useRef<HTMLSpanElement>(null);
  const [hit, setHit] = useState<Hit>();
  useEffect(() => {
    const element = stage.current;
    if (!element) return;
    const find = ({ clientX, clientY, buttons }: PointerEvent) => {
      const { left, top } = element.getBoundingClientRect();
      const point = { x: (clientX - left) / zoom, y: (clientY - top) / zoom };
      const isDragging = buttons > 0;
      setHit(painted.current.hits.findLast((each) => !isDragging && each.meaning && contains(each, point)));
    };
    // A finger leaves as soon as it lifts.
    const leave = ({ pointerType }: PointerEvent) => pointerType !== "touch" && setHit(undefined);
    const listening = new AbortController();
    const options = { signal: listening.signal };
    element.addEventListener("pointermove", find, options);
    element.addEventListener("pointerup", find, options);
    element.addEventListener("pointerleave", leave, options);
    return () => listening.abort();
  }, [stage, painted, zoom]);
  if (!hit?.meaning) return null;

  return (
    <>
      <span ref={anchor} className="explained-area" style={placedIn(hit)} />
      <Tooltip key={`${hit.x} ${hit.y}`} anchor={anchor} onClose={() => setHit(undefined)}>
        {hit.meaning}
      </Tooltip>
    </>
  );
}
