// Sends the last minute's samples to a lab or the explorer, once or again and again.
import type { Engine } from "../engine/client";
import type { Tick } from "../engine/generated";
import { applyEdits, dismissNotice, showText } from "../state/actions";
import { rest, useClock } from "../state/clock";
import { engine } from "../state/engine";
import { useExplorer } from "../state/explorer";
import { whileReading } from "../state/files";
import { replaceNextStep } from "../state/history";
import { scenarioOnScreen } from "../state/onScreen";
import { report, useSession } from "../state/session";
import { useView } from "../state/view";
import { monitorOf, useLive } from "./store";
import { clockTime } from "./wording";

const FEED_MS = 10_000;

export const windowEnd = ({ process }: Tick) => process?.window_to_s ?? undefined;

/** The window as a placement scenario in `target`. `at` is the tick to which the user has rewound. */
export async function openWindow(target: Engine, spread: boolean, at?: Tick) {
  const live = useLive.getState();
  const [process, blob] = [
    (at ?? live.ticks.at(-1))?.process,
    await monitorOf(live)?.window(spread, at && windowEnd(at)),
  ];
  if (!blob || !process?.window_to_s)
    throw new Error("No process has samples yet. Follow a busy process first.");
  const name = `${process.name} at ${clockTime(process.window_to_s)}${spread ? ", spread over a modelled machine" : ""}`;
  const file = await target.attach(blob);
  const { opened } = await target
    .request({ kind: "open", file, name, text: null })
    .finally(() => target.release(file));
  return opened.text;
}

let round = 0;

/** Only the trace changes, so the policies that the user has chosen stay. */
async function keepFeeding(spread: boolean, first: string | undefined): Promise<void> {
  const own = ++round;
  let hash = first;
  const isWanted = () => own === round && useLive.getState().keepsFeeding;
  while (isWanted()) {
    await rest(FEED_MS);
    const shown = scenarioOnScreen()?.trace?.hash;
    const { playing, time, duration } = useClock.getState();
    // Whoever has paused, or gone elsewhere, is left in peace.
    const isBusy = useSession.getState().computing !== null || (!playing && time < duration);
    if (!isWanted() || shown !== hash || isBusy || useView.getState().page !== "lab") continue;
    // The connection may be back by the next round.
    const text = await openWindow(engine, spread).catch(() => null);
    if (text === null) continue;
    const { outcome } = await engine.request({ kind: "load", text });
    const trace = outcome.status === "ready" ? outcome.scenario.trace : null;
    if (!trace || trace.hash === hash || scenarioOnScreen()?.trace?.hash !== hash) continue;
    const values = { title: trace.name, "trace.name": trace.name, "trace.hash": trace.hash };
    replaceNextStep();
    // It plays on into what is new.
    const cue = { time: Math.max(0, (trace.duration_s ?? 0) - FEED_MS / 1000), playing: true };
    await applyEdits(
      Object.entries(values).map(([key, value]) => ({ kind: "set", key, value })),
      cue,
    );
    hash = trace.hash;
  }
}

/** Without a lab, it goes to the explorer, which shows the host as it is. */
export function sendWindow(lab: string | undefined, at: Tick | undefined): void {
  const live = useLive.getState();
  const spread = lab !== undefined && live.spread && live.host?.machine.nodes.length === 1;
  const send = async () => {
    const text = await whileReading("Preparing the last minute", async (options) => {
      const placed = await openWindow(engine, spread, at);
      if (!lab || lab === "placement") return placed;
      return (
        await engine.request({ kind: "edit", text: placed, edits: [{ kind: "move_to_lab", lab }] }, options)
      ).text;
    });
    dismissNotice();
    useExplorer.setState({ counted: null });
    useView.setState({ page: lab ? "lab" : "traces" });
    await showText(text);
    const { outcome } = await engine.request({ kind: "load", text });
    if (lab && !at && outcome.status === "ready") await keepFeeding(spread, outcome.scenario.trace?.hash);
  };
  send().catch(report("The last minute could not be sent"));
}
