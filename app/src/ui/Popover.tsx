import { type ReactNode, useId, useLayoutEffect, useRef, useState } from "react";

interface Props {
  label: string;
  /** What the button shows, and how it looks. */
  face: ReactNode;
  className: string;
  disabled?: boolean;
  children: (close: () => void) => ReactNode;
}

const MARGIN = 8;

/** A button that opens a panel beneath it. The browser handles Escape, outside clicks and focus order. */
export function Popover({ label, face, className, disabled, children }: Props) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const panel = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);

  useLayoutEffect(() => {
    if (!open || !button.current || !panel.current) return;
    const anchor = button.current.getBoundingClientRect();
    const top = Math.max(MARGIN, Math.min(anchor.bottom + 4, innerHeight - 320));
    const left = Math.max(MARGIN, Math.min(anchor.left, innerWidth - panel.current.offsetWidth - MARGIN));
    const maxHeight = `${innerHeight - top - MARGIN}px`;
    Object.assign(panel.current.style, { top: `${top}px`, left: `${left}px`, maxHeight });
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
