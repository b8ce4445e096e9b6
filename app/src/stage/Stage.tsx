// The machine under one variant. React places the canvases; painting follows the clock directly.
import { memo, type RefObject, useEffect, useMemo, useRef } from "react";
import type { MachineView } from "../engine/generated";
import { clock, useClock } from "../state/clock";
import { followBeat, useCloseUps } from "../state/closeUps";
import { TOO_LATE, useEnded } from "../state/ended";
import type { Lane, Picture } from "../state/session";
import { select, useView } from "../state/view";
import { useTheme } from "../theme/theme";
import { begin } from "../ui/canvas";
import { duration } from "../ui/format";
import { rem, type Size } from "../ui/useSize";
import { NOTE_HEIGHT, paintBoard } from "./board";
import { trafficScale } from "./dots";
import { flowsAt, paintArrows, paintDots, wire } from "./flows";
import { nodeName } from "./groups";
import { type Layout, layOut } from "./layout";
import { chooseLinks, MOST_LINKS } from "./routes";
import type { BodyPainter, Hit } from "./scene";
import { type Painted, usePointer } from "./usePointer";

export interface PaneViewProps {
  picture: Picture;
  lane: Lane;
  size: Size;
}

const MARGIN = 12;
const SMOOTH_PANES = 2;

/** Makes the nodes reachable by keyboard. The pointer is handled by the stage beneath. */
const NodeButtons = memo(
  ({ machine, layout, variant }: { machine: MachineView; layout: Layout; variant: number }) =>
    layout.cards.map((card, node) => (
      <button
        key={machine.nodes[node]?.id}
        type="button"
        className="node-button"
        aria-label={nodeName(machine, node)}
        style={{ left: rem(card.x), top: rem(card.y), width: rem(card.w), height: rem(card.h) }}
        onClick={(event) => event.detail === 0 && select({ kind: "node", node }, variant)}
      />
    )),
);

function useGeometry({ picture, lane, size }: PaneViewProps) {
  const { machine } = picture.scenario;
  const selection = useView((view) => view.selection);
  const thinned = machine.links.length > 2 * MOST_LINKS;
  const layout = useMemo(() => {
    const h = size.height - NOTE_HEIGHT - (thinned ? 24 : MARGIN);
    return layOut(machine, { x: MARGIN, y: NOTE_HEIGHT, w: size.width - 2 * MARGIN, h });
  }, [machine, size, thinned]);
  const scale = useMemo(() => trafficScale(picture), [picture]);
  const wires = useMemo(
    () =>
      chooseLinks(machine, lane.run, selection).map((link) => wire(machine, layout, lane.run, scale, link)),
    [machine, layout, lane.run, scale, selection],
  );
  return { layout, scale, wires, selection, thinned };
}

/** Keeps both canvases current, and notes in `painted` what can be clicked. */
function usePainting(
  props: PaneViewProps & { body: BodyPainter },
  geometry: ReturnType<typeof useGeometry>,
  painted: RefObject<Painted>,
  target: number | null,
) {
  const { picture, lane, size, body } = props;
  const { layout, scale, wires, selection } = geometry;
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
      // The very last frame catches threads finishing one by one, so a finished run rests on the one before.
      const { duration_s, frames } = run.result;
      const frame = run.frameAt(
        Math.min(clock.now(), duration_s - (picture.scenario.trace ? 0 : frames.frame_s)),
      );
      const flows = flowsAt(wires, layout, run, scale, frame);
      const hits: Hit[] = [];
      const detail = useCloseUps.getState()[run.id];
      const scene = {
        context,
        palette,
        machine,
        faults: picture.faults,
        run,
        frame,
        detail,
        selection,
        hits,
      };
      paintBoard(scene, {
        stage: { x: 0, y: 0, w: size.width, h: size.height },
        layout,
        flows,
        body,
        target,
      });
      painted.current = { hits, flows };
      const above = moving ? null : begin(dotCanvas.current, size);
      if (above) paintArrows(above, palette, flows);
    };
    paint();
    return followBeat(run, paint);
  }, [picture, machine, lane, size, layout, scale, wires, palette, selection, body, target, moving, painted]);

  useEffect(() => {
    if (!moving) return;
    const { frame_s } = lane.run.result.frames;
    // Without a GPU, each canvas repainted costs a copy of all its pixels, so many panes take turns.
    const turns = picture.lanes.length > SMOOTH_PANES ? 2 : 1;
    let turn = picture.lanes.indexOf(lane);
    return clock.follow((time) => {
      if (turn++ % turns !== 0) return;
      const context = begin(dotCanvas.current, size);
      if (context) paintDots(context, palette, painted.current.flows, frame_s, time);
    });
  }, [moving, picture, lane, size, palette, painted]);

  return { boardCanvas, dotCanvas };
}

export function Stage(props: PaneViewProps & { body: BodyPainter }) {
  const { picture, lane, size } = props;
  const { machine } = picture.scenario;
  const geometry = useGeometry(props);
  const { layout, wires, thinned } = geometry;
  const painted = useRef<Painted>({ hits: [], flows: [] });
  const { drag, handlers } = usePointer(picture, lane, size, layout, painted);
  const target = drag?.target ?? null;
  const { boardCanvas, dotCanvas } = usePainting(props, geometry, painted, target);
  const ended = useEnded(lane);
  // Where a recording's pages ended up is its result, so it stays bright.
  const finished = ended && !picture.scenario.trace && !lane.run.result.failure;
  const refusal = ended ? TOO_LATE : "Drop on another node";
  return (
    <div className={finished ? "stage finished" : "stage"} {...handlers}>
      <canvas ref={boardCanvas} />
      <canvas ref={dotCanvas} className="traffic" />
      <NodeButtons machine={machine} layout={layout} variant={lane.index} />
      {thinned && (
        <p className="stage-note">
          Busiest {wires.length / 2} of {machine.links.length / 2} links
        </p>
      )}
      {finished && <p className="finish">Finished in {duration(lane.run.result.duration_s)}</p>}
      {drag && (
        <p className="dragged" style={{ left: rem(drag.x), top: rem(drag.y) }}>
          {target === null ? refusal : `Move to node ${machine.nodes[target]?.id}`}
        </p>
      )}
    </div>
  );
}
