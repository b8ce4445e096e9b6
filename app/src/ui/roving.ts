import type { KeyboardEvent } from "react";

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** A handler of `keydown` that takes the arrow keys, but for those of the browser's Back and Forward. */
export const onArrowKey =
  (move: (dx: number, dy: number, from: HTMLElement) => void) => (event: KeyboardEvent<HTMLElement>) => {
    const arrow = ARROWS[event.key];
    if (!arrow || event.altKey || event.metaKey) return;
    event.preventDefault();
    move(...arrow, event.currentTarget);
  };

/**
 * Props for one of many buttons within `[data-roving]`. Tab stops at the current one only, and an arrow key
 * presses its neighbour.
 */
export function roving(current: boolean) {
  const onKeyDown = onArrowKey((dx, dy, from) => {
    const buttons = [
      ...(from.closest("[data-roving]")?.querySelectorAll<HTMLElement>("button[tabindex]") ?? []),
    ];
    const next = buttons[buttons.indexOf(from) + dx + dy];
    next?.focus();
    next?.click();
  });
  return { type: "button", tabIndex: current ? 0 : -1, onKeyDown } as const;
}
