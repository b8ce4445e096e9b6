import { type ReactNode, useId, useRef, useState } from "react";
import { useFloating } from "./useFloating";

interface Props {
  label: string;
  /** What the button shows, and how it looks. */
  face: ReactNode;
  className: string;
  disabled?: boolean;
  children: (close: () => void) => ReactNode;
}

/** A button that opens a panel beneath it. The browser handles Escape, outside clicks and focus order. */
export function Popover({ label, face, className, disabled, children }: Props) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const panel = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);
  useFloating(button, panel, open);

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
