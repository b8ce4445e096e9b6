// Between a field's text and the value in the scenario.

import type { Field, Shape } from "./schema";

export type Table = Record<string, unknown>;
export type Parsed = { value: unknown } | { error: string };

export function asTable(value: unknown): Table {
  return typeof value === "object" && value !== null ? (value as Table) : {};
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The value at a dotted key, such as `machine.nodes.0.cpus`. */
export function valueAt(document: unknown, key: string): unknown {
  return key.split(".").reduce((value, part) => asTable(value)[part], document);
}

/** What the scenario's events set a key to in mid-run, earliest first. */
export function laterValues(document: unknown, key: string): { atS: number; value: unknown }[] {
  return asArray(valueAt(document, "events"))
    .map(asTable)
    .map((event) => ({ atS: Number(event.at_s), value: asTable(event.set)[key] }))
    .filter(({ value }) => value !== undefined)
    .sort((a, b) => a.atS - b.atS);
}

/** The variants that have their own value for a key, which a change for all does not reach. */
export const variantsSetting = (document: unknown, key: string): number[] =>
  asArray(valueAt(document, "variants")).flatMap((variant, index) => {
    const own = asTable(asTable(variant).set);
    return (own[key] ?? valueAt(own, key)) === undefined ? [] : index;
  });

export function formatValue(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "number") {
    // Sizes read from a host are bytes over 2^30, with more digits than a field can show.
    return String(Number.isInteger(value) ? value : Number(value.toPrecision(7)));
  }
  if (!Array.isArray(value)) return String(value);
  if (!value.some(Array.isArray)) return value.map(formatValue).join(", ");
  const rows = value.map((row) => asArray(row).map(formatValue));
  const width = rows.flat().reduce((widest, cell) => Math.max(widest, cell.length), 0);
  return rows.map((row) => row.map((cell) => cell.padStart(width)).join("  ")).join("\n");
}

/** Checks only what the schema states. The engine checks the rest. */
export function parseValue({ shape, optional }: Field, typed: string): Parsed {
  const text = typed.trim();
  if (text === "" && optional) return { value: null };
  switch (shape.type) {
    case "number":
      return parseNumber(shape, text);
    case "list":
      if (shape.numbers) return checked(numbersIn(text));
      return { value: text.split(/\s*,\s*/).filter(Boolean) };
    case "matrix":
      return checked(text.split(/\s*\n\s*/).map(numbersIn));
    default:
      return { value: text };
  }
}

function numbersIn(text: string): number[] {
  return text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(Number);
}

function checked(value: number[] | number[][]): Parsed {
  return value.flat().every(Number.isFinite)
    ? { value }
    : { error: "Enter numbers with spaces between them." };
}

function parseNumber({ integer, min, max }: Extract<Shape, { type: "number" }>, text: string): Parsed {
  const value = text === "" ? Number.NaN : Number(text);
  if (!Number.isFinite(value)) return { error: "Enter a number, such as 12 or 0.5." };
  if (integer && !Number.isSafeInteger(value)) return { error: "Enter a whole number." };
  if (value >= (min ?? -Infinity) && value <= (max ?? Infinity)) return { value };
  if (max === undefined) return { error: `Enter ${min} or more.` };
  return { error: min === undefined ? `Enter ${max} or less.` : `Enter a number from ${min} to ${max}.` };
}
