import { range } from "d3";
import { expect, test } from "vitest";
import type { BlockView, StructureCell, StructureRow } from "../../../../engine/generated";
import { overlap } from "../../../../ui/canvas";
import { layOut } from "./layout";

const ROOM = { width: 480, height: 300, zoom: 1 };

function cell(text: string, target: number | null = null): StructureCell {
  const content = { text, target };
  return { seen: content, durable: content, state: "safe", reachable: true, touched: false };
}

const block = (address: number, cells: StructureCell[]): BlockView => ({ address, name: "block", cells });

function row(blocks: BlockView[], sequential = false): StructureRow {
  return { name: "row", traffic: "data", volatile: false, sequential, blocks };
}

const table = (tuples: number) => [
  row([
    block(
      1,
      range(tuples).map((key) => cell(`${key}`, 100 + key)),
    ),
  ]),
  row(range(tuples).map((key) => block(100 + key, [cell(`${key} Ann`)]))),
  row(
    [
      block(2, [cell("9,000 bytes", 3)]),
      block(
        3,
        range(tuples).map((key) => cell(`${key} Bob (was Ben)`)),
      ),
    ],
    true,
  ),
];

test.each([1, 6, 40])("no cells of %i tuples overlap or leave the picture", (tuples) => {
  const { rows, arrows, width, height, scale } = layOut(table(tuples), ROOM);
  const cells = rows.flatMap(({ blocks }) => blocks.flatMap((each) => each.cells));
  for (const one of cells) {
    expect(cells.filter((other) => overlap(one, other))).toEqual([one]);
    expect([one.x + one.w <= width, one.y + one.h <= height]).toEqual([true, true]);
  }
  expect(arrows).toHaveLength(tuples + 1);
  expect(width * scale <= ROOM.width + 0.01 && height * scale <= ROOM.height + 0.01).toBe(tuples < 40);
});

test("a pointer that swings has its old arrow on the device, and its new one from the cache", () => {
  const swinging: StructureCell = { ...cell("root", 10), seen: { text: "root", target: 11 }, state: "dirty" };
  const nodes = row([block(10, [cell("old")]), block(11, [cell("new", 99)])]);
  const { arrows, copies } = layOut([row([block(1, [swinging])]), nodes], ROOM);
  expect(arrows.map(({ to, kind }) => `${to} ${kind}`)).toEqual(["10 safe", "11 dirty", "99 dangling"]);
  expect(copies.map(({ address }) => address)).toEqual([1]);
});
