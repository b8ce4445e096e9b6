// Reading a scenario as the engine returns it: tables, lists and dotted keys.

export type Table = Record<string, unknown>;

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

/** A key's value in the `set` of a variant or an event, which may write it with dots or as nested tables. */
export function valueSetBy(holder: unknown, key: string): unknown {
  const set = asTable(asTable(holder).set);
  return set[key] ?? valueAt(set, key);
}

/** What the scenario's events set a key to in mid-run, earliest first. */
export function laterValues(document: unknown, key: string): { atS: number; value: unknown }[] {
  return asArray(valueAt(document, "events"))
    .map(asTable)
    .map((event) => ({ atS: Number(event.at_s), value: valueSetBy(event, key) }))
    .filter(({ value }) => value !== undefined)
    .sort((a, b) => a.atS - b.atS);
}

/** The variants that have their own value for a key, which a change for all does not reach. */
export const variantsSetting = (document: unknown, key: string): number[] =>
  asArray(valueAt(document, "variants")).flatMap((variant, index) =>
    valueSetBy(variant, key) === undefined ? [] : index,
  );
