import { expect, test } from "vitest";
import { stops } from "./stops";

test("panes that stay in step share a stop for each reference", () => {
  expect(
    stops([
      [0, 5, 10],
      [0, 4, 11],
    ]),
  ).toEqual([0, 5, 11]);
});

test("otherwise every reference of every pane is a stop", () => {
  expect(
    stops([
      [0, 5, 10],
      [0, 1, 2],
    ]),
  ).toEqual([0, 5, 10, 0, 1, 2]);
  expect(stops([[0, 5], []])).toEqual([0, 5]);
});
