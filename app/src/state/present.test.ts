import { beforeEach, expect, test, vi } from "vitest";
import type { ScenarioView } from "../engine/generated";
import { useClock } from "./clock";
import { present } from "./present";
import { useSession } from "./session";

/** A run is computed only once its gate, if it has one, has opened. */
const gates = vi.hoisted(() => new Map<string, Promise<void>>());

vi.mock("./engine", () => ({
  engine: {
    async request({ kind, run = "" }: { kind: string; run?: string }, { signal }: { signal: AbortSignal }) {
      await gates.get(run);
      signal.throwIfAborted();
      if (run.startsWith("broken")) throw new Error("out of memory");
      const frames = { metrics: [], node_fields: [], link_fields: [], values: { offset: 0, length: 0 } };
      const result = { duration_s: run.length, frames };
      return { kind, result, close_up: {}, comparison: { rows: [] }, floats: new Float32Array() };
    },
  },
}));

function gate(run: string) {
  let open = () => {};
  gates.set(run, new Promise((resolve) => (open = resolve)));
  return open;
}

/** The first run is on stage, and the rest are not. */
function show(text: string, runs: string[], onAbandon = () => {}) {
  const variants = runs.map((run) => ({ run }));
  const scenario = { lab: "toy", title: "Toy", shown: [0], variants, diagram: { nodes: 0, links: [] } };
  const cue = { time: 0, playing: false };
  return present({ text, scenario: scenario as unknown as ScenarioView, cue, onAbandon });
}

const session = () => useSession.getState();

beforeEach(async () => {
  vi.stubGlobal("cancelAnimationFrame", () => {});
  useSession.setState({ catalog: { labs: [{ id: "toy" }] } as never, notice: null });
  await show("old", ["old"]);
});

test("the old picture stays until the new one is whole, and the playhead then has its length", async () => {
  const open = gate("slower");
  const shown = show("new", ["slower"]);
  await new Promise((resolve) => setTimeout(resolve));
  expect(session().picture?.text).toBe("old");
  open();
  await shown;
  expect([session().picture?.text, useClock.getState().duration]).toEqual(["new", "slower".length]);
});

test("the picture does not wait for variants that are off stage", async () => {
  const open = gate("waiting");
  const shown = show("new", ["on stage", "waiting"]);
  await vi.waitFor(() => expect(session().picture?.text).toBe("new"));
  expect(session().comparison?.text).toBe("old");
  open();
  await shown;
  expect(session().comparison?.text).toBe("new");
});

test("a later scenario wins over one that finishes after it, without a complaint", async () => {
  const [open, onAbandon] = [gate("overtaken"), vi.fn()];
  const first = show("first", ["overtaken"], onAbandon);
  await show("second", ["second"]);
  open();
  await first;
  expect([session().picture?.text, session().notice, onAbandon.mock.calls]).toEqual(["second", null, []]);
});

test("a run that fails leaves the old picture, and says why", async () => {
  const onAbandon = vi.fn();
  await show("new", ["broken"], onAbandon);
  expect(session()).toMatchObject({
    picture: { text: "old" },
    notice: { problem: { message: "out of memory" } },
  });
  expect(onAbandon).toHaveBeenCalledOnce();
});
