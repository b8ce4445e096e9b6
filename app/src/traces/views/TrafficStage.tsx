// Measured traffic on the shared stage.
import { useMemo } from "react";
import { labelBusiest } from "../../stage/flows";
import { centredLayout, measuredScenery, paintLines } from "../../stage/measured";
import { paintNodeCard } from "../../stage/nodeCard";
import { NodeButtons, Stage } from "../../stage/Stage";
import type { Scene } from "../../stage/scene";
import type { Scenery } from "../../stage/usePainting";
import { clock, useClock } from "../../state/clock";
import type { Rect } from "../../ui/canvas";
import { known, percent } from "../../ui/format";
import type { Size } from "../../ui/useSize";
import { Panel, Plot } from "../Panel";
import { counted, type Played } from "./useTraffic";

interface Props {
  played: Played;
  /** The selected node, if nodes can be selected. */
  home?: number;
  onChoose?: (node: number | undefined) => void;
}

const TALLEST_ROW = 112;
const OVERLOADED_PCT = 70;

/** What a node serves, how busy that makes it, and how much it asks of others. */
function paintCard(scene: Scene, { names, amount, wording }: Played, node: number, card: Rect): void {
  const { palette, run, frame } = scene;
  const read = (field: string) => run.node(node, field)(frame);
  const [busy, share, remote] = [read("busy_pct"), read("share_pct"), read("remote_pct")];
  const lines = [
    {
      gauge: known(busy)
        ? { share: busy / 100, colour: palette.load(busy) }
        : { share: share / 100, colour: palette.node(node) },
    },
    // On a modelled machine, the threads may ask for more than it can give.
    {
      name: run.result.basis === "modelled" ? ["demand"] : ["serves"],
      meaning: "The traffic that goes to this node’s memory, from the threads of all nodes.",
      value: [wording(read(amount))],
    },
    known(busy) && {
      name: ["controller busy", "busy"],
      value: [percent(busy)],
      meaning: "How much of its memory’s bandwidth is in use. Near 100%, accesses wait in a queue.",
    },
    known(remote) && {
      name: ["remote accesses", "remote"],
      value: [percent(remote)],
      meaning: "The share of the accesses by this node’s threads that go to another node.",
    },
  ];
  const shown = run.peak(run.node(node, amount)) < 0 ? [] : lines.filter((line) => line !== false);
  paintNodeCard(scene, node, card, {
    name: names[node],
    figure: {
      text: known(share) ? percent(share) : "",
      meaning: "The share of all traffic that this node’s memory serves.",
      size: 16,
    },
    hot: busy >= OVERLOADED_PCT,
    tile: shown[0],
    paintContents: (room) => paintLines(scene, room, shown),
  });
}

function Machine({ played, home, onChoose, size }: Props & { size: Size }) {
  const { machine, run } = played;
  const playing = useClock((state) => state.playing);
  // A new selection brings a new copy of the same machine.
  const shape = JSON.stringify(machine);
  const layout = useMemo(() => {
    const own: Played["machine"] = JSON.parse(shape);
    return centredLayout(own, size, {
      w: Infinity,
      h: TALLEST_ROW * (own.nodes.length <= 2 ? 1 : own.nodes.length),
    });
  }, [shape, size]);
  const selection = useMemo(
    () => (home === undefined ? undefined : ({ kind: "node", node: home } as const)),
    [home],
  );
  const scenery = useMemo((): Scenery => {
    const paint = (scene: Scene, node: number, card: Rect) => paintCard(scene, played, node, card);
    const plain = measuredScenery(played.machine, layout, played.run, paint, selection);
    return {
      ...plain,
      name: (node) => played.names[node] ?? "",
      paintBoard(scene, flows, target) {
        plain.paintBoard(scene, flows, target);
        labelBusiest(scene, flows, { x: 0, y: 0, w: size.width, h: size.height }, layout.cards);
      },
    };
  }, [played, layout, selection, size]);
  return (
    <Stage showing={{ machine, run, size, scenery, selection, playing, timekeeper: clock }}>
      {onChoose && (
        <NodeButtons
          scenery={scenery}
          pressed={home ?? null}
          onNode={(node) => onChoose(node === home ? undefined : node)}
        />
      )}
    </Stage>
  );
}

export function TrafficStage(props: Props) {
  const { basis } = props.played.result;
  const foot =
    basis === "unknown"
      ? "The trace does not show the traffic between nodes."
      : "Large figure: the share that the node serves. Dots: remote data.";
  return (
    <Panel title={`${counted(props.played)} at this moment`} area="on-stage" basis={basis} foot={foot}>
      <Plot>{(size) => <Machine {...props} size={size} />}</Plot>
    </Panel>
  );
}
