import { expect, it } from "vitest";
import { pickCells } from "./pickCells";

it("shows interleaved pages on every node, although the stride is a multiple of the node count", () => {
  const homes = pickCells([{ bytes: 1, cells: 256 }], 64, 4).map(({ cell }) => cell % 4);
  expect([0, 1, 2, 3].map((node) => homes.filter((home) => home === node).length)).toEqual([16, 16, 16, 16]);
});

it("gives a tiny region a slot beside a huge one, and never repeats a cell", () => {
  const picked = pickCells(
    [
      { bytes: 2 ** 40, cells: 50 },
      { bytes: 4096, cells: 1 },
    ],
    48,
    8,
  );
  expect(picked.at(-1)).toEqual({ region: 1, cell: 0 });
  expect(new Set(picked.map(({ region, cell }) => `${region} ${cell}`)).size).toBe(48);
});

it("does not let a crowd of tiny mappings fill the picture", () => {
  const tiny = Array.from({ length: 20 }, () => ({ bytes: 4096, cells: 1 }));
  const picked = pickCells([...tiny, { bytes: 2 ** 23, cells: 256 }], 48, 4);
  expect(picked.map(({ region }) => region)).toEqual(Array(48).fill(20));
});
