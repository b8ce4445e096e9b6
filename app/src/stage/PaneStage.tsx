// A lab's stage, under one variant: things on it can be selected and dragged.
import { type ReactNode, useCallback, useRef } from "react";
import { clock, useClock } from "../state/clock";
import { select, useView } from "../state/view";
import { rem } from "../ui/useSize";
import type { PaneViewProps } from "../workbench/lab";
import { NodeButtons, Stage } from "./Stage";
import type { Scenery, Showing } from "./usePainting";
import { type Dragging, type Painted, usePointer } from "./usePointer";

const SMOOTH_PANES = 2;

interface Props extends PaneViewProps {
  scenery: Scenery;
  dragging?: Dragging;
  /** Dims the stage. */
  finished: boolean;
  children?: ReactNode;
}

export function PaneStage({ picture, lane, size, scenery, dragging, finished, children }: Props) {
  const painted = useRef<Painted>({ hits: [], flows: [] });
  const { drag, handlers } = usePointer({ picture, lane, size }, scenery.cards, painted, dragging);
  const showing: Showing = {
    machine: picture.scenario.machine,
    run: lane.run,
    size,
    scenery,
    timekeeper: clock,
    target: drag?.target,
    playing: useClock((state) => state.playing && state.time < lane.run.result.duration_s),
    selection: useView((view) => view.selection),
    // Without a GPU, each canvas repainted costs a copy of all its pixels, so many panes take turns.
    turns: picture.lanes.length > SMOOTH_PANES ? 2 : 1,
    ownTurn: picture.lanes.indexOf(lane),
  };
  // The pointer is handled by the stage beneath the buttons.
  const onNode = useCallback(
    (node: number, byKeyboard: boolean) => byKeyboard && select({ kind: "node", node }, lane.index),
    [lane.index],
  );
  return (
    <>
      <Stage
        showing={showing}
        painted={painted}
        className={finished ? "stage finished" : "stage"}
        {...handlers}
      >
        <NodeButtons scenery={scenery} onNode={onNode} />
        {drag && (
          <p className="dragged" style={{ left: rem(drag.x), top: rem(drag.y) }}>
            {drag.caption}
          </p>
        )}
      </Stage>
      {children}
    </>
  );
}
