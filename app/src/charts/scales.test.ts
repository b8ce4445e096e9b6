import { expect, it } from "vitest";
import { fitLinear, fitLog } from "./scales";

it("thins a log scale's ticks to the room", () => {
  const ticks = (most: number) => fitLog(130, 21_000, [100, 0], most).ticks;
  expect(ticks(8)).toEqual([100, 200, 500, 1000, 2000, 5000, 10_000, 20_000]);
  expect(ticks(5)).toEqual([100, 300, 1000, 3000, 10_000]);
  expect(ticks(2)).toEqual([100, 10_000]);
});

it("puts no tick between whole values", () => {
  expect(fitLinear(3, [0, 100], 8, true).ticks).toEqual([0, 1, 2, 3]);
});
