// Runs by id. Equal ids mean equal results, so undo and swapping back cost nothing.
import { slice } from "../engine/client";
import type { Diagram } from "../engine/generated";
import { engine } from "./engine";
import { Run } from "./run";

const BUDGET_BYTES = 32 * 2 ** 20;
/** Events and steps take memory too, which the budget does not see. */
const MOST_RUNS = 32;

/** Least recently used first. */
const cache = new Map<string, Run>();

interface Options {
  signal: AbortSignal;
  onProgress: (progress: number) => void;
}

export async function fetchRun(id: string, diagram: Diagram, options: Options): Promise<Run> {
  let run = cache.get(id);
  if (!run) {
    const { result, floats } = await engine.request({ kind: "compute", run: id }, options);
    run = new Run(id, result, slice(floats, result.frames.values), diagram);
  }
  cache.delete(id);
  cache.set(id, run);
  let held = [...cache.values()].reduce((sum, each) => sum + each.values.byteLength, 0);
  for (const [oldId, old] of cache) {
    if (held <= BUDGET_BYTES && cache.size <= MOST_RUNS) break;
    held -= old.values.byteLength;
    cache.delete(oldId);
  }
  return run;
}
