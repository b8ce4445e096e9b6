import { range } from "d3";
import { expect, it } from "vitest";
import { overlap } from "../../../../ui/canvas";
import { gridFor, itemsOf, placeOf } from "./layout";

function ranksShown(ranks: number[], used: number, frames: number, room: number) {
  const order = ranks.map((rank) => ({ rank, slot: rank, page: rank, name: "", dirty: false, note: null }));
  return itemsOf({ core: 0, frames, used, dirty: 0, faults: 0, order }, room).map((item) =>
    item.kind === "frame" ? item.frame.rank : item.kind === "gap" ? `${item.frames} more` : "free",
  );
}

it("accounts for every frame in use, whether the engine or the room leaves some out", () => {
  expect(ranksShown([0, 1], 2, 3, 9)).toEqual([0, 1, "free"]);
  expect(ranksShown([0, 1, 98, 99], 100, 100, 9)).toEqual([0, 1, "96 more", 98, 99]);
  expect(ranksShown([0, 1, 2, 97, 98, 99], 100, 100, 4)).toEqual([0, 1, "97 more", 99]);
  expect(ranksShown(range(6), 6, 6, 5)).toEqual([0, 1, "2 more", 4, 5]);
});

it.each([1, 3, 8, 33, 64])("keeps %i slices apart and within a small pane", (slices) => {
  const area = { width: 230, height: 130 };
  const grid = gridFor(area, slices, 257, 1);
  const boxes = range(slices).map((slice) => ({
    ...placeOf(grid, area, slice, 0),
    w: grid.columns * grid.w,
    h: grid.rows * grid.h,
  }));
  for (const box of boxes) {
    expect(Math.min(box.x, box.y, area.width - box.x - box.w, area.height - box.y - box.h)).toBeGreaterThan(
      -0.01,
    );
    expect(boxes.filter((other) => overlap(box, other))).toHaveLength(1);
  }
});
