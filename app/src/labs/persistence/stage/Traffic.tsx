// The CPU, its cache and the device on the shared stage, with the lines that pass between them.

import { sum } from "d3";
import { useMemo } from "react";
import { trafficScale } from "../../../stage/dots";
import { endsOf, paintLanes, type Wire } from "../../../stage/flows";
import { KeyItem } from "../../../stage/Key";
import { dotsOrCargo, type Mark, stream } from "../../../stage/marks";
import { PaneStage } from "../../../stage/PaneStage";
import type { Scene } from "../../../stage/scene";
import type { Scenery } from "../../../stage/usePainting";
import { clock } from "../../../state/clock";
import type { Run } from "../../../state/run";
import { centre, type Rect, write } from "../../../ui/canvas";
import { shortCount } from "../../../ui/format";
import type { Size } from "../../../ui/useSize";
import type { PaneViewProps } from "../../../workbench/lab";
import { isStepped, KINDS, type Kind, PARTS, resultOf, stepAt } from "../runs";
import { paintCard } from "./cards";

const MARKS: Record<Kind, Mark> = {
  data: { shape: "square", colour: (palette) => palette.data },
  log: { shape: "diamond", colour: (palette) => palette.log },
  index: { shape: "dot", colour: (palette) => palette.index },
};
const MARGIN = 12;
const RADIUS = 3.6;
/** The shares of the stage for each card, and for the gap after it. */
const ACROSS = [0.235, 0.09, 0.2, 0.165, 0.31];
const DOWN = [0.26, 0.11, 0.18, 0.16, 0.29];
/** In slow motion, a step's lines are across before the next step's set out. */
const STEP_CROSSING_S = 0.5;

const isUpright = ({ width }: Size) => width < 420;

function cardsOf(size: Size): Rect[] {
  const [w, h] = [size.width - 2 * MARGIN, size.height - 2 * MARGIN];
  const shares = isUpright(size) ? DOWN : ACROSS;
  return [0, 2, 4].map((at) => {
    const [start, length] = [sum(shares.slice(0, at)), shares[at] ?? 0];
    return isUpright(size)
      ? { x: MARGIN, y: MARGIN + start * h, w, h: length * h }
      : { x: MARGIN + start * w, y: MARGIN, w: length * w, h };
  });
}

function alarmAt(run: Run, time: number, stepped: boolean): string | undefined {
  const step = stepAt(run, time);
  if (stepped) return step?.kind === "crash" ? "power lost" : step?.recovering ? "recovering" : undefined;
  const isRecovering = resultOf(run).crashes.some(
    ({ time_s, recovery_s }) => time >= time_s && time < time_s + (recovery_s ?? 0),
  );
  return isRecovering ? "recovering" : undefined;
}

/** Beside the lanes to the device. Each keeps to its right, so stores run beneath or to the left. */
function paintRates(scene: Scene, [, cache, device]: Rect[], upright: boolean, stepped: boolean): void {
  const { palette, run, frame } = scene;
  if (!cache || !device) return;
  const middle = upright
    ? { x: centre(cache).x, y: (cache.y + cache.h + device.y) / 2 }
    : { x: (cache.x + cache.w + device.x) / 2, y: centre(cache).y };
  for (const [link, noun, side] of [
    [2, upright ? "stores ↓" : "stores →", 1],
    [3, upright ? "↑ loads" : "← loads", -1],
  ] as const) {
    const at = upright ? { x: middle.x - side * 62, y: middle.y } : { x: middle.x, y: middle.y + side * 42 };
    const amount = shortCount(Math.round(run.link(link, "events_per_s")(frame)));
    write(scene, noun, { ...at, y: at.y - 8 }, { align: "center", colour: palette.muted });
    write(scene, stepped ? amount : `${amount}/s`, { ...at, y: at.y + 8 }, { align: "center", weight: 600 });
  }
}

export function Traffic(props: PaneViewProps) {
  const { picture, lane, size } = props;
  const scenery = useMemo((): Scenery => {
    const [{ run }, cards, stepped] = [lane, cardsOf(size), isStepped(picture)];
    const { duration_s } = run.result;
    const scale = trafficScale(picture, stepped);
    const wires = picture.scenario.diagram.links.map(({ from, to }, link): Wire => {
      const ends = endsOf(cards, from, to);
      const streams = KINDS.map((kind, i) =>
        stream(run, scale, run.link(link, `${kind}_per_s`), MARKS[kind], 3 * link + i),
      );
      return {
        link,
        ends,
        way: ends.map(centre),
        streams,
        crossingS: stepped ? STEP_CROSSING_S : 0.6 * scale.crossingS,
      };
    });
    return {
      cards,
      name: (part) => PARTS[part] ?? "",
      // A single line is worth its mark.
      scale: stepped ? { ...scale, peakPerS: Math.min(scale.peakPerS, 100) } : scale,
      wires,
      widestLane: 26,
      frameAt: (time) => run.frameAt(time),
      paintBoard(scene, flows) {
        paintLanes(scene, flows);
        for (const [part, card] of cards.entries())
          paintCard(scene, part, card, alarmAt(run, clock.now(), stepped));
        if (clock.now() < duration_s) paintRates(scene, cards, isUpright(size), stepped);
      },
      paintTraffic: dotsOrCargo(run, RADIUS),
    };
  }, [picture, lane, size]);
  return <PaneStage {...props} scenery={scenery} finished={false} />;
}

export const KindKey = () => (
  <>
    <KeyItem mark="of-data">data</KeyItem>
    <KeyItem mark="of-log">log, checkpoints and commits</KeyItem>
    <KeyItem mark="of-index">index</KeyItem>
  </>
);

export const TrafficKey = () => (
  <>
    <p>The marks are cache lines of 64 bytes. Their shape shows what they hold:</p>
    <KindKey />
    <p>This machine has no ordinary memory (DRAM). Even an engine’s temporary data is on the device.</p>
  </>
);
