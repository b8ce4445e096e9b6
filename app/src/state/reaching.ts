// Keys of which a variant may have its own value.

import type { Edit, ScenarioView } from "../engine/generated";
import { asArray, asTable, valueAt, valueSetBy, variantsSetting } from "./document";

export const setsItsOwn = ({ document }: ScenarioView, variant: number, keys: string[]) =>
  keys.some((key) => variantsSetting(document, key).includes(variant));

/** Sets a key from the start so that it reaches this variant: for all, unless the variant has one of `rivals`. */
export const reaching = (
  scenario: ScenarioView,
  variant: number,
  key: string,
  value: unknown,
  rivals = [key],
): Edit =>
  setsItsOwn(scenario, variant, rivals)
    ? { kind: "set_variant", variant, key, value, at_s: null }
    : { kind: "set", key, value };

/** The place of the latest event up to `time` that sets a key in a variant, such as `events.0`. */
function eventInForce({ document }: ScenarioView, variant: number, key: string, time: number) {
  const atS = (place: string) => Number(valueAt(document, `${place}.at_s`));
  return ["events", `variants.${variant}.events`]
    .flatMap((list) => asArray(valueAt(document, list)).map((_, index) => `${list}.${index}`))
    .filter((place) => atS(place) <= time && valueSetBy(valueAt(document, place), key) !== undefined)
    .sort((a, b) => atS(a) - atS(b))
    .at(-1);
}

/** The value in force in a variant at a time. */
export function valueIn(scenario: ScenarioView, variant: number, key: string, time: number): unknown {
  const place = eventInForce(scenario, variant, key, time) ?? `variants.${variant}`;
  return valueSetBy(valueAt(scenario.document, place), key) ?? valueAt(scenario.document, key);
}

/** Replaces the value in force where it is written: in an event, in the variant, or for all. */
export function replacing(
  scenario: ScenarioView,
  variant: number,
  key: string,
  value: unknown,
  time: number,
): Edit {
  const event = eventInForce(scenario, variant, key, time);
  if (!event) return reaching(scenario, variant, key, value);
  const set = asTable(valueAt(scenario.document, `${event}.set`));
  return key in set
    ? { kind: "set", key: `${event}.set`, value: { ...set, [key]: value } }
    : { kind: "set", key: `${event}.set.${key}`, value };
}
