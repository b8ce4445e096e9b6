// A student's scripts, kept in the browser by name as they are typed.
//
// The editor's text says which script is being edited: the one that has that text. So if another tab has changed
// the script meanwhile, typing here starts a second script and overwrites nothing.
import { sharedByTabs, storedList } from "../../state/stored";
import { templatesOf } from "./reference";

const KEY = "scripts.1";

export interface OwnScript {
  lab: string;
  name: string;
  source: string;
  /** The script that was on stage when this one was last typed in or run. */
  onStage: string;
}

const shared = sharedByTabs(KEY, () =>
  storedList<OwnScript>(KEY, (script) =>
    [script?.lab, script?.name, script?.source, script?.onStage].every((part) => typeof part === "string"),
  ),
);

export const useOwnScripts = shared.useValue;

export const scriptWith = (scripts: OwnScript[], lab: string, source: string) =>
  scripts.find((script) => script.lab === lab && script.source === source);

function freeName(others: OwnScript[], lab: string, wanted: string): string {
  const isTaken = (name: string) => others.some((script) => script.lab === lab && script.name === name);
  let name = wanted;
  for (let number = 2; isTaken(name); number++) name = `${wanted} ${number}`;
  return name;
}

/** `change` gets the script that has this text, and gives what takes its place. */
function amend(lab: string, source: string, change: (script: OwnScript, others: OwnScript[]) => OwnScript[]) {
  shared.update((scripts) => {
    const script = scriptWith(scripts, lab, source);
    const others = scripts.filter((each) => each !== script);
    return script ? [...others, ...change(script, others)] : scripts;
  });
}

export function noteTyping(
  lab: string,
  { from, to, onStage }: Record<"from" | "to" | "onStage", string>,
): void {
  const scripts = shared.latest();
  // The editor's undo can lead back to another script or a template. Emptying the editor starts a new script.
  if (!to.trim() || scriptWith(scripts, lab, to) || templatesOf(lab).some(({ source }) => source === to))
    return;
  if (scriptWith(scripts, lab, from)) amend(lab, from, (script) => [{ ...script, source: to, onStage }]);
  else shared.update((all) => [...all, { lab, name: freeName(all, lab, "My script"), source: to, onStage }]);
}

export const noteRun = (lab: string, source: string) =>
  amend(lab, source, (script) => [{ ...script, onStage: source }]);

/** What was last typed over the script on stage, and not run. */
export function unrunVersionOf(lab: string, onStage: string): string | undefined {
  const scripts = shared.latest();
  if (scriptWith(scripts, lab, onStage)) return undefined;
  return scripts.findLast((script) => script.lab === lab && script.onStage === onStage)?.source;
}

export const rename = ({ lab, source }: OwnScript, name: string) =>
  amend(lab, source, (script, others) => [{ ...script, name: freeName(others, lab, name) }]);

export const remove = ({ lab, source }: OwnScript) => amend(lab, source, () => []);
