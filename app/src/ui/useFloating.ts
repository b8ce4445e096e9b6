import { autoUpdate, computePosition, flip, offset, shift, size } from "@floating-ui/dom";
import { type RefObject, useLayoutEffect } from "react";

const padding = 8;
const middleware = [
  offset(4),
  flip({ padding, flipAlignment: false }),
  shift({ padding }),
  size({
    padding,
    apply: ({ availableHeight, elements }) =>
      elements.floating.style.setProperty("max-height", `${availableHeight}px`),
  }),
];

type Ref = RefObject<HTMLElement | null>;

/** Keeps an open panel beneath its anchor, and inside the window. */
export function useFloating(anchorRef: Ref, panelRef: Ref, open: boolean): void {
  useLayoutEffect(() => {
    const [anchor, panel] = [anchorRef.current, panelRef.current];
    if (!open || !anchor || !panel) return;
    return autoUpdate(anchor, panel, async () => {
      const { x, y } = await computePosition(anchor, panel, {
        strategy: "fixed",
        placement: "bottom-start",
        middleware,
      });
      Object.assign(panel.style, { left: `${x}px`, top: `${y}px` });
    });
  }, [anchorRef, panelRef, open]);
}
