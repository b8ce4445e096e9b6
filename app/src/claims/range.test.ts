import { expect, test } from "vitest";
import { describeRange, figure, layOut } from "./range";

test("a miss is drawn outside the accepted range, and inside the graphic", () => {
  const { model, low, published, high } = layOut({ published: 180, model: 120, low: 160, high: 200 });
  expect([model, low, published, high]).toEqual([14, 50, 68, 86]);
});

test("a range with one bound runs to the edge", () => {
  const claim = { published: null, model: 130, low: 100, high: null, unit: "%" };
  expect(layOut(claim)).toEqual({ published: null, low: 14, model: 86, high: 100 });
  expect(describeRange(claim)).toBe("at least 100%");
});

test("a published figure keeps its decimals, and the model's matches them", () => {
  expect([figure(16.85, 16.85), figure(16.8712, 16.85), figure(1176.4, 1197)]).toEqual([
    "16.85",
    "16.87",
    "1,176",
  ]);
});
