// A picture whose marks can be selected by pointer or arrow keys. Each such mark has its selection in `data-pick`.
import { type KeyboardEvent, type MouseEvent, type ReactNode, useRef } from "react";
import { clock } from "../../state/clock";
import { parseSelection, type Selection, selectionKey } from "../../state/selection";
import type { Lane } from "../../state/session";
import { select, useView } from "../../state/view";
import { nodeColour } from "../../theme/palette";
import type { Size } from "../../ui/useSize";

/** The size of a picture's letters, in pixels. */
export const letterSize = () => 0.88 * Number.parseFloat(getComputedStyle(document.documentElement).fontSize);

/** Smaller letters cannot be read on a projector, so they are left out. */
export const LEAST_LETTERS = 10;

/** Gives a mark its program's colour, as `currentColor`. */
export const hue = (source: number | null | undefined) => ({
  color: typeof source === "number" ? nodeColour(source) : "var(--shared)",
});

/** Requests and commands differ from pane to pane, so only the pane in focus shows the selection. */
export function useSelected({ index }: Lane): Selection | undefined {
  return useView(({ selection, focus }) => (focus === index ? selection : undefined));
}

export const pickable = (own: Selection, selected: Selection | undefined) => ({
  "data-pick": selectionKey(own),
  "data-selected": selected && selectionKey(selected) === selectionKey(own) ? "" : undefined,
});

const STRIDES: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

interface Props {
  label: string;
  lane: Lane;
  size: Size;
  children: ReactNode;
}

export function Drawing({ label, lane, size, children }: Props) {
  const selected = useSelected(lane);
  const picture = useRef<SVGSVGElement>(null);
  function choose(key: string | null | undefined): void {
    // A request is gone within a microsecond.
    if (key) clock.pause();
    select(key ? parseSelection(key) : undefined, lane.index);
  }
  function move(stride: number): void {
    const marks = [...(picture.current?.querySelectorAll("[data-pick]") ?? [])];
    const keys = [...new Set(marks.map((mark) => mark.getAttribute("data-pick")))];
    const at = selected ? keys.indexOf(selectionKey(selected)) : -1;
    choose(keys.at(at < 0 ? 0 : (at + stride) % keys.length));
  }
  const onKeyDown = (event: KeyboardEvent) => {
    const stride = STRIDES[event.key];
    if (!stride || event.altKey || event.metaKey) return;
    event.preventDefault();
    move(stride);
  };
  // The marks move on while the run plays, so the press chooses, not the release.
  const onPointerDown = ({ target }: MouseEvent) =>
    target instanceof Element && choose(target.closest("[data-pick]")?.getAttribute("data-pick"));
  return (
    <>
      <svg
        ref={picture}
        className="mc-drawing"
        width={size.width}
        height={size.height}
        fontSize={letterSize()}
        aria-hidden="true"
        onPointerDown={onPointerDown}
      >
        {children}
      </svg>
      <button
        type="button"
        className="mc-keys"
        aria-label={`${label}. Arrow keys choose one.`}
        onKeyDown={onKeyDown}
        onClick={() => move(0)}
      />
    </>
  );
}
