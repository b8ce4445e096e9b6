import { expect, it } from "vitest";
import { playOn, stopAfter } from "./stops";

const STOPS = [0, 40, 41, 81];

it("gives a short gap as long to play as a long one", () => {
  expect([0.5, 1, 1.5, 2.5, 9].map((steps) => playOn(STOPS, 0, steps))).toEqual([20, 40, 40.5, 61, 81]);
  expect(playOn(STOPS, 20, 1)).toBe(40.5);
});

it("steps to the neighbouring stop, from a stop or from between two", () => {
  expect([0, 20, 40, 81].map((time) => stopAfter(STOPS, time, 1))).toEqual([40, 40, 41, 81]);
  expect([0, 20, 41, 81].map((time) => stopAfter(STOPS, time, -1))).toEqual([0, 0, 40, 41]);
});

it("takes a time rounded by a link for its stop", () => {
  expect([stopAfter(STOPS, 39.999_999, 1), stopAfter(STOPS, 41.000_001, -1)]).toEqual([41, 40]);
});
