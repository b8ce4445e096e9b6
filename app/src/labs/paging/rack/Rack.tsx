// The rack on the shared stage.
import { max, range } from "d3";
import { useMemo } from "react";
import { trafficScale } from "../../../stage/dots";
import { endsOf, type Flow } from "../../../stage/flows";
import { dotsOrCargo, paintDots, paintMark } from "../../../stage/marks";
import { PaneStage } from "../../../stage/PaneStage";
import { along } from "../../../stage/polyline";
import type { Scenery } from "../../../stage/usePainting";
import { clock } from "../../../state/clock";
import { useCloseUps } from "../../../state/closeUps";
import { useEnded } from "../../../state/ended";
import type { Picture } from "../../../state/session";
import { clamp } from "../../../ui/canvas";
import { rem } from "../../../ui/useSize";
import type { PaneViewProps } from "../../../workbench/lab";
import { Finish, Loss } from "../Ending";
import { CLIENT, linksOf, nodeName, SWITCH, serverCount, serverNode, setupAt } from "../setup";
import { paintBoard } from "./board";
import { layOutRack, type RackLayout } from "./layout";
import { packetsAt } from "./packets";
import { MARKS, wiresOf } from "./traffic";

const fullestServer = ({ scenario, lanes }: Picture) =>
  max(lanes, ({ run }) =>
    max(range(serverCount(scenario.diagram)), (server) =>
      run.peak(run.node(serverNode(server), "memory_bytes")),
    ),
  ) || 1;

function useScenery({ picture, lane }: PaneViewProps, layout: RackLayout): Scenery {
  return useMemo(() => {
    const { run } = lane;
    const { duration_s, frames, paging } = run.result;
    const stepped = Boolean(paging?.table);
    const scale = trafficScale(picture, stepped);
    const full = fullestServer(picture);
    const radius = clamp(layout.pitch * 0.14, 2.6, stepped ? 5.5 : 4);
    // Dots take a while to cross, but none may be seen coming from a failed server.
    const living = (flows: Flow[]) => {
      const servers = useCloseUps.getState()[run.id]?.paging?.servers ?? [];
      const dead = servers.flatMap(({ state }, server) =>
        state === "failed" ? linksOf(serverNode(server)).out : [],
      );
      return flows.filter(({ link }) => !dead.includes(link));
    };
    return {
      cards: layout.cards,
      name: nodeName,
      scale,
      wires: wiresOf(picture.scenario.diagram, layout, run, scale),
      widestLane: stepped ? 5 : clamp(layout.pitch * 0.2, 4, 11),
      frameAt: (time) => run.frameAt(Math.min(time, duration_s - frames.frame_s)),
      paintBoard: (scene, flows) =>
        paintBoard(scene, { layout, flows, setup: setupAt(lane, clock.now()), full, stepped }),
      paintTraffic(pen, flows, time, moving) {
        if (!stepped) return dotsOrCargo(run, radius)(pen, living(flows), time, moving);
        if (time >= duration_s) return;
        // A rebuild belongs to no fault.
        const rebuilds = flows.map((flow) => ({
          ...flow,
          streams: flow.streams.filter(({ shape }) => shape === MARKS.rebuild.shape),
        }));
        paintDots(pen, living(rebuilds), frames.frame_s, time, radius);
        for (const { link, share, cargo } of packetsAt(paging?.faults ?? [], time)) {
          const flow = flows.find((each) => each.link === link);
          if (flow) paintMark(pen, MARKS[cargo], along(flow.visible, share * flow.length), radius);
        }
      },
    };
  }, [picture, lane, layout]);
}

export function Rack(props: PaneViewProps) {
  const { picture, lane, size } = props;
  const servers = serverCount(picture.scenario.diagram);
  const layout = useMemo(() => layOutRack(size, servers), [size, servers]);
  const scenery = useScenery(props, layout);
  const { failure, paging } = lane.run.result;
  // The frames that a typed string leaves behind are its result, so they stay in sight.
  const finished = useEnded(lane) && !failure && !paging?.table;
  // A loss is told over the client, which leaves the failed servers in sight.
  const [client, hub] = endsOf(layout.cards, CLIENT, SWITCH);
  const room = layout.across
    ? { left: rem(client.x), width: rem(hub.x - client.x - 2), placeContent: "stretch" }
    : { bottom: rem(size.height - hub.y - hub.h - 12), placeContent: "stretch" };
  return (
    <PaneStage {...props} scenery={scenery} finished={finished}>
      {finished && <Finish lane={lane} />}
      {failure && <Loss picture={picture} lane={lane} room={room} />}
    </PaneStage>
  );
}
