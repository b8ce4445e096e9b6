// Keeps a stage's two canvases current: the board at the beat of the close-ups, the traffic at every frame.
import { type RefObject, useEffect, useRef } from "react";
import type { MachineView } from "../engine/generated";
import { followBeat, useCloseUps } from "../state/closeUps";
import type { Run } from "../state/run";
import type { Selection } from "../state/selection";
import { useTheme } from "../theme/theme";
import { begin, type Pen, type Rect } from "../ui/canvas";
import type { Size } from "../ui/useSize";
import type { TrafficScale } from "./dots";
import { type Flow, flowsAt, type Wire } from "./flows";
import type { Hit, Scene } from "./scene";
import type { Painted } from "./usePointer";

/** What is on a stage. A new value repaints it, so it should be memoised. */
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
  paintTraffic: (pen: Pen, flows: Flow[], time: number, moving: boolean) => void;
}

export interface Timekeeper {
  now: () => number;
  /** Calls the listener at every frame of the screen, until the function that it returns is called. */
  follow: (listener: (time: number) => void) => () => void;
}

export interface Showing {
  machine: MachineView | null;
  run: Run;
  size: Size;
  scenery: Scenery;
  timekeeper: Timekeeper;
  playing: boolean;
  selection?: Selection;
  /** The node under a dragged thing. */
  target?: number | null;
  /** For stages that take turns to paint their traffic: how many there are, and which is this one's. */
  turns?: number;
  ownTurn?: number;
}

/** Notes in `painted` what can be clicked. */
export function usePainting(showing: Showing, painted: RefObject<Painted>) {
  const {
    machine,
    run,
    size,
    scenery,
    timekeeper,
    selection,
    target = null,
    turns = 1,
    ownTurn = 0,
  } = showing;
  const { palette, reducedMotion } = useTheme();
  const boardCanvas = useRef<HTMLCanvasElement>(null);
  const dotCanvas = useRef<HTMLCanvasElement>(null);
  const moving = showing.playing && !reducedMotion;

  useEffect(() => {
    const paint = () => {
      const context = begin(boardCanvas.current, size);
      if (!context) return;
      const frame = scenery.frameAt(timekeeper.now());
      const flows = flowsAt(scenery.wires, scenery.widestLane, run, scenery.scale, frame);
      const hits: Hit[] = [];
      const detail = useCloseUps.getState()[run.id];
      scenery.paintBoard({ context, palette, machine, run, frame, detail, selection, hits }, flows, target);
      painted.current = { hits, flows };
      const above = moving ? null : begin(dotCanvas.current, size);
      if (above) scenery.paintTraffic({ context: above, palette }, flows, timekeeper.now(), false);
    };
    paint();
    return followBeat(run, paint);
  }, [machine, run, size, scenery, timekeeper, palette, selection, target, moving, painted]);

  useEffect(() => {
    if (!moving) return;
    let turn = ownTurn;
    return timekeeper.follow((time) => {
      if (turn++ % turns !== 0) return;
      const context = begin(dotCanvas.current, size);
      if (context) scenery.paintTraffic({ context, palette }, painted.current.flows, time, true);
    });
  }, [moving, turns, ownTurn, size, scenery, timekeeper, palette, painted]);

  return { boardCanvas, dotCanvas };
}
