import { expect, it } from "vitest";
import { spreadOut } from "./labels";

it("parts labels that collide at the edge, in order, and leaves the others alone", () => {
  expect(spreadOut([99, 10, 97, 98], 14, 0, 100)).toEqual([100, 10, 72, 86]);
});
