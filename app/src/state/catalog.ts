// Look-ups in the engine's catalog.
import type { LabEntry, ScenarioView } from "../engine/generated";
import { engine } from "./engine";
import { useSession } from "./session";

/** A built-in scenario. Without `lab`, as in links made when there was one, the first lab to have it. */
export interface BuiltIn {
  id: string;
  lab?: string;
}

const entries = () => useSession.getState().catalog?.labs ?? [];

export function labEntry(lab: string): LabEntry {
  const entry = entries().find(({ id }) => id === lab);
  if (!entry) throw new Error(`The engine has no lab called “${lab}”.`);
  return entry;
}

/** The first screen's engine has only its own lab's schema. One that has loaded another lab, or a trace, has them all. */
export async function completeCatalog({ lab, trace }: ScenarioView): Promise<void> {
  if (entries().some(({ id, schema }) => schema === null && (id === lab || trace)))
    useSession.setState({ catalog: (await engine.request({ kind: "catalog" })).catalog });
}

export const builtInText = ({ id, lab }: BuiltIn) =>
  entries()
    .filter((entry) => lab === undefined || entry.id === lab)
    .flatMap(({ scenarios }) => scenarios)
    .find((scenario) => scenario.id === id)?.text;

export function builtInOf(text: string): BuiltIn | undefined {
  for (const [position, lab] of entries().entries()) {
    const id = lab.scenarios.find((scenario) => scenario.text === text)?.id;
    if (id) return position === 0 ? { id } : { id, lab: lab.id };
  }
  return undefined;
}

export const useSamplesOf = (lab: string) =>
  useSession((session) => session.samples).filter(
    (sample) => (sample.lab ?? entries()[0]?.id) === lab || sample.also?.includes(lab),
  );
