import { autoUpdate, computePosition, flip, offset, shift, size } from "@floating-ui/dom";
import { type ReactNode, useId, useLayoutEffect, useRef, useState } from "react";

interface Props {
  label: string;
  /** What the button shows, and how it looks. */
  face: ReactNode;
  className: string;
  disabled?: boolean;
  children: (close: () => void) => ReactNode;
}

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

/** A button that opens a panel beneath it. The browser handles Escape, outside clicks and focus order. */
export function Popover({ label, face, className, disabled, children }: Props) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const panel = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);

  useLayoutEffect(() => {
    const [anchor, floating] = [button.current, panel.current];
    if (!open || !anchor || !floating) return;
    return autoUpdate(anchor, floating, async () => {
      const { x, y } = await computePosition(anchor, floating, {
        strategy: "fixed",
        placement: "bottom-start",
        middleware,
      });
      Object.assign(floating.style, { left: `${x}px`, top: `${y}px` });
    });
  }, [open]);

  return (
    <>
      <button
        ref={button}
        type="button"
        className={className}
        popoverTarget={id}
        aria-label={label}
        title={label}
        disabled={disabled}
      >
        {face}
      </button>
      <div
        ref={panel}
        id={id}
        popover="auto"
        role="dialog"
        aria-label={label}
        className="popover"
        onToggle={(event) => setOpen(event.newState === "open")}
      >
        {open && children(() => panel.current?.hidePopover())}
      </div>
    </>
  );
}
