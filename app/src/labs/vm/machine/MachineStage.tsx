// The machine on the shared stage: all servers, one server's nodes, or one node's cores.
import { useMemo } from "react";
import type { MachineView } from "../../../engine/generated";
import { trafficScale } from "../../../stage/dots";
import { nodeName } from "../../../stage/machine/groups";
import { chooseLinks, MOST_LINKS } from "../../../stage/machine/routes";
import { wire } from "../../../stage/machine/wiring";
import { dotsOrArrows, type Mark } from "../../../stage/marks";
import { PaneStage } from "../../../stage/PaneStage";
import type { Scenery } from "../../../stage/usePainting";
import type { Dragging } from "../../../stage/usePointer";
import { machineOf } from "../../../state/session";
import { useView } from "../../../state/view";
import { LinkButton } from "../../../ui/Button";
import type { Rect } from "../../../ui/canvas";
import { Icon } from "../../../ui/Icon";
import { Select } from "../../../ui/Select";
import { placedIn } from "../../../ui/useSize";
import type { PaneViewProps } from "../../../workbench/lab";
import { moveVm } from "../edits";
import { nodeOptions, serverIds, vmsOf } from "../vms";
import { paintBoard } from "./board";
import { type Floor, floorOf, TITLE_HEIGHT } from "./floor";
import { parseZoom, type Zoom, zoomOut, zoomTo } from "./zoom";

const MARGIN = 11;
const TRAIL_HEIGHT = 26;

/** The links around a torus are long. */
const SLOWEST_CROSSING = 3;
const LINES: Mark = { shape: "dot", colour: (palette) => palette.text };

function useScenery({ picture, lane: { run } }: PaneViewProps, floor: Floor): Scenery {
  return useMemo(() => {
    const machine = machineOf(picture.scenario);
    const scale = trafficScale(picture);
    const busiest = floor.ways.size > 2 * MOST_LINKS ? chooseLinks(machine, run, undefined) : undefined;
    const shown = [...floor.ways].filter(([link]) => busiest?.includes(link) ?? true);
    const wires = shown.map(([link, course]) => wire(run, scale, link, course, LINES, SLOWEST_CROSSING));
    return {
      cards: floor.cards,
      name: (node) => nodeName(machine, node),
      scale,
      wires,
      widestLane: floor.widestLane,
      frameAt: (time) => run.frameAt(time),
      paintBoard: (scene, flows, target) =>
        paintBoard({ ...scene, machine, vms: vmsOf(run) }, floor, flows, target),
      paintTraffic: dotsOrArrows(run),
    };
  }, [picture, run, floor]);
}

function ZoomIn({ name, over, onClick }: { name: string; over: Rect; onClick: () => void }) {
  const style = placedIn({ ...over, h: TITLE_HEIGHT });
  return (
    <button
      type="button"
      className="zoom-in"
      style={style}
      title={`Zoom in on ${name}`}
      aria-label={`Zoom in on ${name}`}
      onClick={onClick}
    >
      <Icon name="zoom" />
    </button>
  );
}

/** The way back out, and in a server the ways further in. */
function Trail({ machine, zoom: { server, node } }: { machine: MachineView; zoom: Zoom }) {
  const several = serverIds(machine).length > 1;
  return (
    <div className="zoom-trail">
      {several && <LinkButton onClick={zoomOut}>All servers</LinkButton>}
      <LinkButton disabled={node === undefined} onClick={() => zoomTo("server", server)}>
        {several ? `Server ${server}` : "All nodes"}
      </LinkButton>
      <Select
        label="Zoom in on a node"
        value={node === undefined ? "" : `${machine.nodes[node]?.id}`}
        onChange={(id) => (id ? zoomTo("node", Number(id)) : zoomTo("server", server))}
        options={nodeOptions(
          "Node…",
          machine.nodes.filter((each) => each.server === server),
        )}
      />
    </div>
  );
}

export function MachineStage(props: PaneViewProps) {
  const { picture, lane, size } = props;
  const machine = machineOf(picture.scenario);
  const view = useView((state) => state.view);
  const zoom = useMemo(() => parseZoom(view, machine), [view, machine]);
  const floor = useMemo(() => {
    const [top, bottom] = zoom.server === undefined ? [3, 8] : [TRAIL_HEIGHT + 6, MARGIN];
    return floorOf(machine, zoom, {
      x: MARGIN,
      y: top,
      w: size.width - 2 * MARGIN,
      h: size.height - top - bottom,
    });
  }, [machine, zoom, size]);
  const scenery = useScenery(props, floor);
  const dragging: Dragging = {
    verb: "Pin",
    movable: ({ kind }) => kind === "vm",
    drop(thing, node) {
      const vm = thing.kind === "vm" && vmsOf(lane.run)[thing.vm];
      if (vm) moveVm(picture, lane, vm.name, node);
    },
  };
  return (
    <PaneStage {...props} scenery={scenery} dragging={dragging} finished={false}>
      {zoom.server !== undefined && <Trail machine={machine} zoom={zoom} />}
      {floor.frames.map(
        ({ server, labels, ...over }) =>
          server !== undefined &&
          labels.length > 0 && (
            <ZoomIn
              key={server}
              name={`server ${server}`}
              over={over}
              onClick={() => zoomTo("server", server)}
            />
          ),
      )}
    </PaneStage>
  );
}
