// Measured traffic on the shared stage.

import { useEffect, useMemo, useRef } from "react";
import { stageTables, TableBehind } from "../../charts/TableBehind";
import { trafficScale } from "../../stage/dots";
import { type Flow, flowsAt, labelBusiest, paintLanes } from "../../stage/flows";
import { layOut } from "../../stage/machine/layout";
import { wiring } from "../../stage/machine/wiring";
import { paintArrows, paintDots } from "../../stage/marks";
import type { Scene } from "../../stage/scene";
import { clock, useClock } from "../../state/clock";
import { useTheme } from "../../theme/theme";
import { begin, inset } from "../../ui/canvas";
import { quantity } from "../../ui/format";
import { rem, type Size } from "../../ui/useSize";
import { Panel, Plot } from "../Panel";
import { paintTrafficCard } from "./trafficCard";
import { counted, type Played } from "./useTraffic";

interface Props {
  played: Played;
  /** The selected node, if nodes can be selected. */
  home?: number;
  onChoose?: (node: number | undefined) => void;
}

/** Cards as tall as their lines need, so that a roomy stage does not blow them up. */
const TALLEST_ROW = 112;

function Scenery({ played, home, onChoose, size }: Props & { size: Size }) {
  const { machine, run, names } = played;
  const { palette, reducedMotion } = useTheme();
  const moving = useClock((state) => state.playing) && !reducedMotion;
  const frame = useClock((state) => run.frameAt(state.time));
  const board = useRef<HTMLCanvasElement>(null);
  const dots = useRef<HTMLCanvasElement>(null);
  // A new selection brings a new copy of the same machine.
  const shape = JSON.stringify(machine);
  const layout = useMemo(() => {
    const room = inset({ x: 0, y: 0, w: size.width, h: size.height }, 6);
    const own: Played["machine"] = JSON.parse(shape);
    const h = Math.min(room.h, TALLEST_ROW * (own.nodes.length <= 2 ? 1 : own.nodes.length));
    return layOut(own, { ...room, y: room.y + (room.h - h) / 2, h });
  }, [shape, size]);
  const selection = useMemo(
    () => (home === undefined ? undefined : ({ kind: "node", node: home } as const)),
    [home],
  );
  const lanes = useMemo(() => {
    const scale = trafficScale({ lanes: [{ run }] });
    return { scale, ...wiring(machine, layout, run, scale, selection) };
  }, [machine, layout, run, selection]);
  const flows: Flow[] = useMemo(
    () => flowsAt(lanes.wires, lanes.widestLane, run, lanes.scale, frame),
    [lanes, run, frame],
  );

  useEffect(() => {
    const context = begin(board.current, size);
    if (!context) return;
    const scene: Scene = { context, palette, machine, run, frame, detail: undefined, selection, hits: [] };
    paintLanes(scene, flows);
    for (const [node, card] of layout.cards.entries()) paintTrafficCard(scene, played, node, card);
    labelBusiest(scene, flows, { x: 0, y: 0, w: size.width, h: size.height }, layout.cards, (gbps) =>
      quantity(gbps, "GB/s"),
    );
  }, [played, machine, run, frame, flows, layout, palette, selection, size]);

  useEffect(
    () =>
      clock.follow((time) => {
        const context = begin(dots.current, size);
        if (context && moving) paintDots(context, palette, flows, run.result.frames.frame_s, time);
        else if (context) paintArrows(context, palette, flows);
      }),
    [moving, flows, run, palette, size],
  );

  return (
    <div className="stage">
      <canvas ref={board} />
      <canvas ref={dots} className="traffic" />
      <TableBehind make={() => stageTables(machine, run, frame, (node) => names[node] ?? "")} />
      {onChoose &&
        layout.cards.map(({ x, y, w, h }, node) => (
          <button
            key={names[node]}
            type="button"
            className="node-button"
            aria-label={names[node]}
            aria-pressed={node === home}
            style={{ left: rem(x), top: rem(y), width: rem(w), height: rem(h) }}
            onClick={() => onChoose(node === home ? undefined : node)}
          />
        ))}
    </div>
  );
}

export function TrafficStage(props: Props) {
  const { basis } = props.played.result;
  const foot =
    basis === "unknown"
      ? "The trace does not say which node asks which."
      : "Large figure: a node’s share. Dots: data on its way.";
  return (
    <Panel title={`${counted(props.played)} at the playhead`} area="on-stage" basis={basis} foot={foot}>
      <Plot>{(size) => <Scenery {...props} size={size} />}</Plot>
    </Panel>
  );
}
