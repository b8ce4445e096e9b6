import { expect, test } from "vitest";
import { readFields } from "./schema";
import { formatValue, parseValue } from "./values";

const [threads, order, names, matrix, machine, ...rest] = readFields({
  properties: {
    threads: { title: "Threads", type: ["integer", "null"], minimum: 1, maximum: 8 },
    order: { anyOf: [{ oneOf: [{ const: "in-turn" }, { enum: ["random"] }] }, { type: "null" }] },
    names: { type: "array", items: { type: "string" } },
    matrix: { type: "array", items: { type: "array", items: { type: "integer" } } },
    machine: {
      anyOf: [{ type: "string" }, { type: "object", properties: { clock_ghz: { type: "number" } } }],
    },
    anything: {},
  },
});

test("alternatives in the schema become a choice or a table, and a free-form key is left out", () => {
  expect(order.optional).toBe(true);
  expect(order.shape).toEqual({
    type: "choice",
    options: [
      { value: "in-turn", label: "In turn" },
      { value: "random", label: "Random" },
    ],
  });
  expect(machine.shape).toMatchObject({ type: "group", fields: [{ name: "clock_ghz" }] });
  expect(rest).toEqual([]);
});

test.each([
  [" 8 ", { value: 8 }],
  ["", { value: null }],
  ["9", { error: "Enter a number from 1 to 8." }],
  ["2.5", { error: "Enter a whole number." }],
  ["four", { error: "Enter a number, such as 12 or 0.5." }],
])("an optional whole number typed as %j", (text, parsed) => {
  expect(parseValue(threads, text)).toEqual(parsed);
});

test("lists and matrices survive being shown and read back", () => {
  const distances = [
    [10, 120],
    [120, 10],
  ];
  expect(parseValue(matrix, formatValue(distances))).toEqual({ value: distances });
  expect(parseValue(names, formatValue(["hot rows", "index"]))).toEqual({ value: ["hot rows", "index"] });
  expect(parseValue(matrix, "10 x")).toHaveProperty("error");
});
