// The NUMA machine on the shared stage.
import { useMemo } from "react";
import { trafficScale } from "../../../stage/dots";
import type { Flow } from "../../../stage/flows";
import { nodeName } from "../../../stage/machine/groups";
import { layOut } from "../../../stage/machine/layout";
import { isThinned, wiring } from "../../../stage/machine/wiring";
import { dotsOrArrows, paintArrows } from "../../../stage/marks";
import { PaneStage } from "../../../stage/PaneStage";
import type { Scenery } from "../../../stage/usePainting";
import type { Dragging } from "../../../stage/usePointer";
import { useEnded } from "../../../state/ended";
import { machineOf } from "../../../state/session";
import { useView } from "../../../state/view";
import type { Pen } from "../../../ui/canvas";
import { duration } from "../../../ui/format";
import type { PaneViewProps } from "../../../workbench/lab";
import { moveThread } from "../edits";
import { pageAt, typedText } from "../typed/requests";
import { NOTE_HEIGHT, paintBoard } from "./board";

const MARGIN = 12;
const TYPED_ARROW = 32;

/** One request hardly widens its lane, and must still be seen. */
function paintTyped(pen: Pen, flows: Flow[]): void {
  const widened = flows.map((flow) => ({ ...flow, width: TYPED_ARROW }));
  paintArrows(pen, widened);
}

function useScenery({ picture, lane: { run }, size }: PaneViewProps): Scenery {
  const { trace } = picture.scenario;
  const machine = machineOf(picture.scenario);
  const selection = useView((view) => view.selection);
  const layout = useMemo(() => {
    const h = size.height - NOTE_HEIGHT - (isThinned(machine) ? 24 : MARGIN);
    return layOut(machine, { x: MARGIN, y: NOTE_HEIGHT, w: size.width - 2 * MARGIN, h });
  }, [machine, size]);
  return useMemo(() => {
    const scale = trafficScale(picture);
    const { duration_s, frames } = run.result;
    const stage = { x: 0, y: 0, w: size.width, h: size.height };
    return {
      cards: layout.cards,
      name: (node) => nodeName(machine, node),
      scale,
      ...wiring(machine, layout, run, scale, selection),
      // The very last frame catches threads finishing one by one, so a finished run rests on the one before.
      frameAt: (time) => run.frameAt(Math.min(time, duration_s - (trace ? 0 : frames.frame_s))),
      paintBoard: (scene, flows, target) =>
        paintBoard(
          { ...scene, machine, selection: selection ?? pageAt(picture, scene.frame), faults: picture.faults },
          { stage, layout, flows, target },
        ),
      paintTraffic: typedText(picture) ? paintTyped : dotsOrArrows(run),
    };
  }, [picture, machine, trace, run, size, layout, selection]);
}

export function MachineStage(props: PaneViewProps) {
  const { picture, lane } = props;
  const { trace } = picture.scenario;
  const machine = machineOf(picture.scenario);
  const scenery = useScenery(props);
  const ended = useEnded(lane);
  // Where a recording's pages ended up is its result, so it stays bright.
  const finished = ended && !trace && !typedText(picture) && !lane.run.result.failure;
  const dragging: Dragging = {
    verb: "Move",
    movable: ({ kind }) => kind === "thread" && !trace,
    drop: (thing, node) => thing.kind === "thread" && moveThread(lane, thing.thread, node),
  };
  return (
    <PaneStage {...props} scenery={scenery} dragging={dragging} finished={finished}>
      {isThinned(machine) && (
        <p className="stage-note">
          Busiest {scenery.wires.length / 2} of {machine.links.length / 2} links
        </p>
      )}
      {finished && <p className="finish">Finished in {duration(lane.run.result.duration_s)}</p>}
    </PaneStage>
  );
}
