import { type KeyboardEvent, useEffect, useRef } from "react";
import type { Selection } from "../state/selection";
import { select } from "../state/view";
import { begin, type Context, type Point } from "../ui/canvas";
import { pointIn, type Size } from "../ui/useSize";

interface Props {
  label: string;
  size: Size;
  variant: number;
  paint: (context: Context) => void;
  pick: (point: Point) => Selection | undefined;
  /** What an arrow key selects. */
  move: (dx: number, dy: number) => Selection | undefined;
}

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** A dense picture whose cells can be selected by pointer or arrow keys. It repaints whenever it renders. */
export function CanvasView({ label, size, variant, paint, pick, move }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const context = begin(canvas.current, size);
    if (context) paint(context);
  });
  const onKeyDown = (event: KeyboardEvent) => {
    const arrow = ARROWS[event.key];
    if (!arrow || event.altKey || event.metaKey) return;
    event.preventDefault();
    select(move(...arrow), variant);
  };
  return (
    <button
      type="button"
      className="canvas-view"
      aria-label={`${label}. Arrow keys choose a cell.`}
      onKeyDown={onKeyDown}
      onClick={(event) => select(event.detail === 0 ? move(0, 0) : pick(pointIn(event, size)), variant)}
    >
      <canvas ref={canvas} />
    </button>
  );
}
