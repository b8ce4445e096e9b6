// The sockets around global memory, on the shared stage.
import { max } from "d3";
import { useMemo } from "react";
import { trafficScale } from "../../../stage/dots";
import { dotsOrCargo } from "../../../stage/marks";
import { PaneStage } from "../../../stage/PaneStage";
import type { Scenery } from "../../../stage/usePainting";
import { useEnded } from "../../../state/ended";
import { itemAt } from "../../../state/items";
import { clamp } from "../../../ui/canvas";
import { duration, type Maybe, shortCount } from "../../../ui/format";
import type { PaneViewProps } from "../../../workbench/lab";
import { kindOf, lacksWrites, nodeName, socketCount } from "../setup";
import { bounded, NO_WRITES } from "../wording";
import { paintBoard } from "./board";
import { layOutFabric } from "./layout";
import { wiresOf } from "./traffic";

/** A card has room for two digits of a large count. */
const brief = (value: Maybe) => shortCount(value && value >= 1e4 ? Number(value.toPrecision(2)) : value);

function useScenery({ picture, lane: { run }, size }: PaneViewProps): Scenery {
  return useMemo(() => {
    const { duration_s, coherence } = run.result;
    const layout = layOutFabric(size, socketCount(picture));
    const steps = coherence?.steps.length ?? 0;
    const scale = trafficScale(picture, steps > 0);
    // A short link is crossed sooner, or its dots would pile up.
    const crossingS =
      steps > 0 ? duration_s / steps / 2 : scale.crossingS * clamp(layout.reach / 130, 0.15, 1);
    const { w, h } = itemAt(layout.cards, 0);
    const widestLane = clamp((layout.upright ? h : w) * 0.2, 4, 14);
    const radius = clamp(widestLane * 0.3, 2.2, 3.6);
    const board = {
      layout,
      mostHeld: max(picture.lanes, (lane) => lane.run.result.metrics.held_back_bytes) || 1,
      tally: bounded(picture, brief),
      timed: kindOf(picture) !== "list",
    };
    return {
      cards: layout.cards,
      name: (node) => nodeName(picture, node),
      scale,
      wires: wiresOf(picture, run, layout, crossingS, steps > 0),
      widestLane,
      frameAt: (time) => run.frameAt(time),
      paintBoard: (scene, flows) => paintBoard(scene, flows, board),
      paintTraffic: dotsOrCargo(run, radius),
    };
  }, [picture, run, size]);
}

export function Fabric(props: PaneViewProps) {
  const { picture, lane } = props;
  const scenery = useScenery(props);
  const { failure, duration_s } = lane.run.result;
  const blind = lacksWrites(picture);
  // Of the list and of a trace, what the caches are left with is the result, so it stays in sight.
  const finished = useEnded(lane) && !failure && !["list", "trace"].includes(kindOf(picture));
  return (
    <PaneStage {...props} scenery={scenery} finished={finished || blind}>
      {finished && <p className="finish">Finished in {duration(duration_s)}</p>}
      {blind && <p className="finish lacking">{NO_WRITES}</p>}
    </PaneStage>
  );
}
