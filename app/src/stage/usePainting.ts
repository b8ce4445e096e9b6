// Keeps a stage's two canvases current: the board at the beat of the close-ups, the traffic at every frame.
import { type RefObject, useEffect, useRef } from "react";
import { clock, useClock } from "../state/clock";
import { followBeat, useCloseUps } from "../state/closeUps";
import { useView } from "../state/view";
import type { Palette } from "../theme/palette";
import { useTheme } from "../theme/theme";
import { begin, type Context, type Rect } from "../ui/canvas";
import type { PaneViewProps } from "../workbench/lab";
import type { TrafficScale } from "./dots";
import { type Flow, flowsAt, type Wire } from "./flows";
import type { Hit, Scene } from "./scene";
import type { Painted } from "./usePointer";

const SMOOTH_PANES = 2;

/** What a lab puts on stage. A new value repaints it, so it should be memoised. */
export interface Scenery {
  /** By node index. */
  cards: Rect[];
  name: (node: number) => string;
  scale: TrafficScale;
  wires: Wire[];
  widestLane: number;
  /** The frame that stands for a time. */
  frameAt: (time: number) => number;
  /** `target` is the node under a dragged thing. */
  paintBoard: (scene: Scene, flows: Flow[], target: number | null) => void;
  paintTraffic: (context: Context, palette: Palette, flows: Flow[], time: number, moving: boolean) => void;
}

/** Notes in `painted` what can be clicked. */
export function usePainting(
  { picture, lane, size }: PaneViewProps,
  scenery: Scenery,
  painted: RefObject<Painted>,
  target: number | null,
) {
  const selection = useView((view) => view.selection);
  const { palette, reducedMotion } = useTheme();
  const boardCanvas = useRef<HTMLCanvasElement>(null);
  const dotCanvas = useRef<HTMLCanvasElement>(null);
  const moving =
    useClock((state) => state.playing && state.time < lane.run.result.duration_s) && !reducedMotion;
  const { machine } = picture.scenario;

  useEffect(() => {
    const { run } = lane;
    const paint = () => {
      const context = begin(boardCanvas.current, size);
      if (!context) return;
      const frame = scenery.frameAt(clock.now());
      const flows = flowsAt(scenery.wires, scenery.widestLane, run, scenery.scale, frame);
      const hits: Hit[] = [];
      const detail = useCloseUps.getState()[run.id];
      scenery.paintBoard({ context, palette, machine, run, frame, detail, selection, hits }, flows, target);
      painted.current = { hits, flows };
      const above = moving ? null : begin(dotCanvas.current, size);
      if (above) scenery.paintTraffic(above, palette, flows, clock.now(), false);
    };
    paint();
    return followBeat(run, paint);
  }, [machine, lane, size, scenery, palette, selection, target, moving, painted]);

  useEffect(() => {
    if (!moving) return;
    // Without a GPU, each canvas repainted costs a copy of all its pixels, so many panes take turns.
    const turns = picture.lanes.length > SMOOTH_PANES ? 2 : 1;
    let turn = picture.lanes.indexOf(lane);
    return clock.follow((time) => {
      if (turn++ % turns !== 0) return;
      const context = begin(dotCanvas.current, size);
      if (context) scenery.paintTraffic(context, palette, painted.current.flows, time, true);
    });
  }, [moving, picture, lane, size, scenery, palette, painted]);

  return { boardCanvas, dotCanvas };
}
