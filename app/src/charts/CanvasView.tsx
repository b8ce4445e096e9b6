import { useEffect, useRef } from "react";
import type { Selection } from "../state/selection";
import { begin, type Context, type Point } from "../ui/canvas";
import { onArrowKey } from "../ui/roving";
import { pointIn, type Size } from "../ui/useSize";

interface Props {
  label: string;
  size: Size;
  onChoose: (selection: Selection | undefined) => void;
  paint: (context: Context) => void;
  pick: (point: Point) => Selection | undefined;
  /** What an arrow key selects. */
  move: (dx: number, dy: number) => Selection | undefined;
}

/** A dense picture whose cells can be selected by pointer or arrow keys. It repaints whenever it renders. */
export function CanvasView({ label, size, onChoose, paint, pick, move }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const context = begin(canvas.current, size);
    if (context) paint(context);
  });

  return (
    <button
      type="button"
      className="canvas-view"
      aria-label={`${label}. Arrow keys choose a cell.`}
      onKeyDown={onArrowKey((dx, dy) => onChoose(move(dx, dy)))}
      onClick={(event) => onChoose(event.detail === 0 ? move(0, 0) : pick(pointIn(event, size)))}
    >
      <canvas ref={canvas} />
    </button>
  );
}
