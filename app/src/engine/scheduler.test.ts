import { expect, test } from "vitest";
import { Scheduler, SLICE_MS } from "./scheduler";

/** A scheduler on a false clock, whose jobs each need a given number of milliseconds. */
function rig() {
  let clock = 0;
  const left = new Map<number, number>();
  const turns: number[] = [];
  const scheduler = new Scheduler(
    ({ id }) => {
      const need = left.get(id) ?? 0;
      clock += Math.min(need, SLICE_MS);
      left.set(id, need - SLICE_MS);
      turns.push(id);
      return need > SLICE_MS ? { kind: "pending", progress: 0 } : { kind: "edit", text: "" };
    },
    () => clock,
  );
  const add = (id: number, ms: number) => {
    left.set(id, ms);
    scheduler.add({ id, request: { kind: "catalog" } });
  };
  const drain = () => {
    while (!scheduler.idle) scheduler.turn();
  };
  return { scheduler, turns, add, drain };
}

test("long jobs take turns, so a short one does not wait for a long one to end", () => {
  const { turns, add, drain } = rig();
  add(1, 6 * SLICE_MS);
  add(2, 2 * SLICE_MS);
  drain();
  expect(turns).toEqual([1, 1, 2, 1, 2, 1, 1, 1]);
});

test("a new request goes ahead of all long jobs under way", () => {
  const { scheduler, turns, add } = rig();
  for (const id of [1, 2, 3, 4]) add(id, 1000);
  for (let turn = 0; turn < 12; turn++) scheduler.turn();
  add(5, 1);
  scheduler.turn();
  expect(turns.at(-1)).toBe(5);
});

test("a stream of new requests does not starve a long job", () => {
  const { scheduler, turns, add } = rig();
  add(0, 4 * SLICE_MS);
  for (let id = 1; id < 20; id++) {
    add(id, 10);
    scheduler.turn();
  }
  expect(turns.filter((id) => id === 0)).toHaveLength(4);
});

test("a cancelled job gets no more turns, whether or not it has begun", () => {
  const { scheduler, turns, add, drain } = rig();
  add(1, 1000);
  scheduler.turn();
  add(2, 1000);
  add(3, 1);
  scheduler.cancel(1);
  scheduler.cancel(2);
  drain();
  expect(turns).toEqual([1, 3]);
});
