import { expect, it } from "vitest";
import { departures, dotsAt } from "./dots";

const rounded = (shares: number[]) => shares.map((share) => Number(share.toFixed(3)));

it("sends one dot for each quantum of traffic, at a steady pace", () => {
  // 400 events a second at 100 to the dot: one leaves every 0.25 s.
  const left = departures(() => 400, 100, 0.1, 100, 0);
  expect(rounded(dotsAt(left, 0.1, 1, 5.1))).toEqual([0.1, 0.35, 0.6, 0.85]);
  expect(rounded(dotsAt(left, 0.1, 1, 5.15))).toEqual([0.15, 0.4, 0.65, 0.9]);
});

it("lets dots in flight arrive after the traffic stops, and sends none for unknown traffic", () => {
  const left = departures((frame) => (frame < 2 ? 200 : Number.NaN), 10, 1, 100, 0);
  expect(rounded(dotsAt(left, 1, 1, 2.25))).toEqual([0.25, 0.75]);
  expect(dotsAt(left, 1, 1, 3.5)).toEqual([]);
});
