// The one way in which a word or a figure explains itself: point at it, tap it, or reach it with Tab.
import { type ReactNode, type RefObject, useLayoutEffect, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { glossed } from "./glossary";
import { useFloating } from "./useFloating";
import { useWindowEvent } from "./useWindowEvent";

interface TooltipProps {
  anchor: RefObject<HTMLElement | null>;
  onClose: () => void;
  children: string;
}

/** It lies in the browser's top layer, so no pane, menu or dialog clips it. A screen reader gets the anchor's description. */
export function Tooltip({ anchor, onClose, children }: TooltipProps) {
  const panel = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => panel.current?.showPopover(), []);
  useFloating(anchor, panel, true);
  useWindowEvent("keydown", ({ key }) => key === "Escape" && onClose(), { capture: true });
  useWindowEvent("pointerdown", ({ target }) => target !== anchor.current && onClose(), { capture: true });
  return createPortal(
    <div ref={panel} popover="manual" aria-hidden className="tooltip">
      {children}
    </div>,
    document.body,
  );
}

/** Without a meaning it is plain text. Do not put one inside a button or a label. */
export function Term({ meaning, children }: { meaning: string | undefined; children: ReactNode }) {
  const anchor = useRef<HTMLSpanElement>(null);
  const [open, setOpen] = useState(false);
  if (!meaning) return children;
  const [show, hide] = [() => setOpen(true), () => setOpen(false)];
  return (
    <>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it only shows its own description */}
      <span
        ref={anchor}
        className="term"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard's way to the tooltip
        tabIndex={0}
        aria-description={meaning}
        onPointerMove={({ pointerType }) => pointerType !== "touch" && show()}
        onPointerLeave={({ pointerType }) => pointerType !== "touch" && hide()}
        onPointerUp={show}
        onFocus={show}
        onBlur={hide}
      >
        {children}
      </span>
      {open && (
        <Tooltip anchor={anchor} onClose={hide}>
          {meaning}
        </Tooltip>
      )}
    </>
  );
}

/** A label with its own meaning, or else with that of any jargon in it. */
export function Explained({ text, meaning }: { text: string; meaning?: string }) {
  return meaning ? <Term meaning={meaning}>{text}</Term> : <Glossed text={text} />;
}

/** A text in which the glossary's jargon explains itself. */
export function Glossed({ text }: { text: string }) {
  return glossed(text).map(({ at, text: words, meaning }) => (
    <Term key={at} meaning={meaning}>
      {words}
    </Term>
  ));
}
