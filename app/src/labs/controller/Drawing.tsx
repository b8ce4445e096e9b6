// A picture whose marks can be selected by pointer or arrow keys. Each such mark has its selection in `data-pick`.
import { type ComponentProps, type MouseEvent, type ReactNode, useRef } from "react";
import { clock } from "../../state/clock";
import { parseSelection, type Selection, selectionKey } from "../../state/selection";
import type { Lane } from "../../state/session";
import { select, useView } from "../../state/view";
import { nodeColour } from "../../theme/palette";
import { onArrowKey } from "../../ui/roving";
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

/** Without a label it is hidden from screen readers. `em` is the size of its letters. */
export function Frame({
  label,
  size: { width, height },
  em,
  ...svg
}: { label?: string; size: Size; em: number } & ComponentProps<"svg">) {
  const described = label ? { role: "img", "aria-label": label } : { "aria-hidden": true };

  return <svg className="mc-drawing" width={width} height={height} fontSize={em} {...described} {...svg} />;
}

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

  // The marks move on while the run plays, so the press chooses, not the release.
  const onPointerDown = ({ target }: MouseEvent) =>
    target instanceof Element && choose(target.closest("[data-pick]")?.getAttribute("data-pick"));
  return (
    <>
      <Frame ref={picture} size={size} em={letterSize()} onPointerDown={onPointerDown}>
        {children}
      </Frame>
      <button
        type="button"
        className="mc-keys"
        aria-label={`${label}. Arrow keys choose one.`}
        onKeyDown={onArrowKey((dx, dy) => move(dx + dy))}
        onClick={() => move(0)}
      />
    </>
  );
}
