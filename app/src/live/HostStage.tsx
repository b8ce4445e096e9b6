// The host on the shared stage. Dots show only what was sampled; nothing is drawn for allocations.
import { useMemo, useRef } from "react";
import type { MachineView, Tenant, Tick } from "../engine/generated";
import { centredLayout, measuredRun, measuredScenery } from "../stage/measured";
import { Stage } from "../stage/Stage";
import type { Scenery, Timekeeper } from "../stage/usePainting";
import type { Run } from "../state/run";
import type { Size } from "../ui/useSize";
import { paintHostCard } from "./hostCard";
import { modelledTable, paintModelledCard } from "./modelledCard";

/** Ticks are the frames of a run, which starts afresh after so many. */
const FRAMES = 100;
/** The latest tick stands in for the next ones, so that the dots go on while those are on their way. */
const AHEAD = 3;
const TALLEST_ROW = 230;
const TALLEST_CARD = 520;
const TALLEST_MODEL = 380;
const WIDEST_CARD = 560;

const linkRates = ({ process }: Tick, isModelled: boolean) =>
  (isModelled ? process?.samples?.modelled : process?.samples)?.links_per_s ?? [];

function runOf(machine: MachineView, ticks: Tick[], isModelled: boolean): Run {
  const rates = ticks.map((tick) => linkRates(tick, isModelled));
  const ahead = Array<number[]>(AHEAD).fill(rates.at(-1) ?? []);
  return measuredRun(machine, isModelled ? "modelled" : "measured", FRAMES, [...rates, ...ahead]);
}

const nodeTable = ({ nodes }: Tick) => ({
  title: "Nodes",
  head: ["Node", "CPU (%)", "Memory used (bytes)", "Memory (bytes)"],
  rows: nodes.map((node) => [node.id, node.cpu_pct, node.memory_used_bytes, node.memory_bytes]),
});

export interface HostStageProps {
  machine: MachineView;
  /** `machine` is the modelled server, and not the host. */
  isModelled: boolean;
  ticks: Tick[];
  index: number;
  moving: boolean;
  marked: Tenant | undefined;
  size: Size;
}

/** Runs on from a frame's start, or from where it was, so that the dots do not jump when a tick arrives. */
function useTimekeeper(frame: number): Timekeeper {
  const time = useRef(0);
  return useMemo(
    () => ({
      now: () => time.current,
      follow(listener) {
        const start = time.current >= frame - 1 && time.current < frame + AHEAD ? time.current : frame;
        const began = performance.now();
        let request = 0;
        const advance = () => {
          time.current = Math.min(frame + AHEAD, start + (performance.now() - began) / 1000);
          listener(time.current);
          request = requestAnimationFrame(advance);
        };
        advance();
        return () => cancelAnimationFrame(request);
      },
    }),
    [frame],
  );
}

export function HostStage({ machine, isModelled, ticks, index, moving, marked, size }: HostStageProps) {
  const [tick, frame] = [ticks[index] as Tick, index % FRAMES];
  const modelled = isModelled ? tick.process?.samples?.modelled : undefined;
  const layout = useMemo(() => {
    const count = machine.nodes.length;
    return centredLayout(machine, size, {
      w: WIDEST_CARD * count,
      h: isModelled ? TALLEST_MODEL : count === 1 ? TALLEST_CARD : TALLEST_ROW * count,
    });
  }, [machine, size, isModelled]);
  const run = useMemo(
    () => runOf(machine, ticks.slice(index - frame, index + 1), isModelled),
    [machine, ticks, index, frame, isModelled],
  );
  const scenery = useMemo(
    (): Scenery => ({
      ...measuredScenery(machine, layout, run, (scene, node, card) =>
        modelled
          ? paintModelledCard(scene, modelled, node, card)
          : paintHostCard(scene, tick, node, card, marked),
      ),
      frameAt: () => frame,
    }),
    [machine, layout, run, frame, tick, marked, modelled],
  );
  // Without traffic there is nothing to animate, and the page should cost the viewer nothing.
  const playing = moving && linkRates(tick, isModelled).some((rate) => rate > 0);
  const timekeeper = useTimekeeper(frame);
  return (
    <Stage
      showing={{ machine, run, size, scenery, playing, timekeeper }}
      tables={() => [modelled ? modelledTable(modelled) : nodeTable(tick)]}
    />
  );
}
