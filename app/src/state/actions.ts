// Everything that changes the scenario. Each action ends in new text, which is recorded and shown.
import type { Edit } from "../engine/generated";
import { type BuiltIn, builtInText, completeCatalog } from "./catalog";
import { clock, useClock } from "./clock";
import { valueAt } from "./document";
import { engine } from "./engine";
import { takeUp, useExplorer } from "./explorer";
import { readFile, readSourceOf, sampleSource } from "./files";
import { asFormPage, showLatestForm } from "./forms";
import { currentEntry, record } from "./history";
import { showsScenario } from "./places";
import { type Cue, FROM_THE_TOP, present, withdraw } from "./present";
import { type Lane, report, useSession } from "./session";
import { keptInTab } from "./stored";
import { isExploring, useView, type View } from "./view";

export interface Scene {
  text: string;
  cue?: Cue;
}

/** The newest accepted text. The picture on screen may still be that of an older one. */
let head: string | null = null;
/** The cue of a link that is waiting for its trace. */
let awaitedCue: Cue | undefined;
/** The latest text of each lab, which coming back to the lab restores. */
const latestOfLab = new Map<string, string>();
/** The same for after a reload, without the scenarios that need a file. */
const useKeptOfLab = keptInTab<Record<string, string | undefined>>("numalab.labs.1", {});
let queue: Promise<unknown> = Promise.resolve();

/** Changes run one after another, so that quick clicks build on each other. */
function inTurn(change: () => Promise<void>): Promise<void> {
  const done = queue.then(change);
  queue = done.catch(() => undefined);
  return done;
}

/** Checks a scenario, and fetches its trace if that is a shipped one. */
export async function load(text: string) {
  const { outcome } = await engine.request({ kind: "load", text });
  if (outcome.status === "ready") return outcome;
  const sample = useSession.getState().samples.find(({ file }) => file === outcome.name);
  if (!sample) return outcome;
  await readFile(sample.file, sampleSource(sample), text);
  await readSourceOf(sample, text);
  return (await engine.request({ kind: "load", text })).outcome;
}

async function adopt(text: string, cue?: Cue, isNewStep = true): Promise<void> {
  const outcome = await load(text);
  if (outcome.status === "needs_trace") {
    // A page in front of the scenario has no use for its trace.
    if (!showsScenario(useView.getState())) return;
    awaitedCue = cue;
    useSession.setState({ notice: { kind: "needs_trace", name: outcome.name, text } });
    return;
  }
  await completeCatalog(outcome.scenario);
  head = text;
  latestOfLab.set(outcome.scenario.lab, text);
  const needsFile = outcome.scenario.trace || valueAt(outcome.scenario.document, "graph.name");
  if (!needsFile && showsScenario(useView.getState()))
    useKeptOfLab.setState({ [outcome.scenario.lab]: text });
  takeUp(text, outcome.scenario);
  if (isNewStep) record(text);
  if (isExploring()) withdraw();
  else void present({ text, scenario: outcome.scenario, cue, onAbandon: backToPicture });
}

/** Makes the scenario that is still on screen the current one again. */
function backToPicture(): void {
  const shown = useSession.getState().picture?.text;
  if (shown === undefined && useExplorer.getState().recording) openExplorer();
  else if (shown !== undefined && shown !== head)
    showText(shown).catch(report("The last run could not be restored"));
}

export const dismissNotice = () => useSession.setState({ notice: null });

/** Rejects if the text is not a scenario. */
export const showText = (text: string, cue?: Cue) => inTurn(() => adopt(text, cue));

/** Shows a step that undo or redo has reached, unless they have gone on by its turn. */
export const restoreStep = (position: number, arrange: () => Promise<Scene>) =>
  inTurn(async () => {
    if (currentEntry()?.position !== position) return;
    const { text, cue } = await arrange();
    await adopt(text, cue, false);
  });

export const hasScenario = () => head !== null;

export function openText(text: string): void {
  dismissNotice();
  useView.setState({ page: "lab" });
  showText(text).catch(report("The scenario could not be opened"));
}

export function openBuiltIn(builtIn: BuiltIn): void {
  const text = builtInText(builtIn);
  if (text !== undefined) openText(text);
}

export function openLab(lab: string, opening: string): void {
  const latest = latestOfLab.get(lab) ?? useKeptOfLab.getState()[lab];
  if (latest === undefined) openBuiltIn({ id: opening, lab });
  else if (latest === head && useSession.getState().picture) {
    useView.setState({ page: "lab" });
    record(latest);
  } else openText(latest);
}

/** A step of its own, so that Back returns to the page before. */
export function openPage(page: Exclude<View["page"], "lab" | "traces">): void {
  clock.pause();
  dismissNotice();
  const form = asFormPage(page);
  if (form && useView.getState().page !== form) showLatestForm(form);
  useView.setState({ page });
  // A scenario that still waits for its trace has an entry, but is not the head.
  const text = head ?? currentEntry()?.text;
  if (text !== undefined) record(text);
}

export function openExplorer(): void {
  useView.setState({ page: "traces" });
  withdraw();
  const text = useExplorer.getState().recording?.text ?? head;
  if (text !== null) showText(text).catch(report("The trace could not be opened"));
}

/** The scenario that a file may join. The explorer works on the placement lab's. */
export function joinableText(): string | null {
  const { notice } = useSession.getState();
  if (notice?.kind === "needs_trace") return notice.text;
  // On these pages no lab is in sight.
  if (!["traces", "live", "trial", "diagnose", "plan"].includes(useView.getState().page)) return head;
  return useExplorer.getState().recording?.text ?? latestOfLab.get("placement") ?? null;
}

/** Shows a scenario that was waiting for its trace, at the moment that its link asked for. */
export const showAwaited = (text: string) => showText(text, awaitedCue);

async function editHead(edits: Edit[], cue?: Cue): Promise<void> {
  if (head === null) return;
  await adopt((await engine.request({ kind: "edit", text: head, edits })).text, cue);
}

/** Rejects with the engine's problem, for callers that show it in place. */
export const applyEdits = (edits: Edit[], cue?: Cue) => inTurn(() => editHead(edits, cue));

export function edit(...edits: Edit[]): void {
  dismissNotice();
  applyEdits(edits).catch(report("That change could not be made"));
}

/** For a change after which the old playhead means nothing. */
export function editAndReplay(...edits: Edit[]): void {
  dismissNotice();
  applyEdits(edits, FROM_THE_TOP).catch(report("That change could not be made"));
}

/** The playhead, rounded down so that it reads well in the scenario's text and is never in the future. */
export function playheadForEdit(): number {
  const decimals = Math.max(0, 3 - Math.floor(Math.log10(useClock.getState().duration || 1)));
  return Math.floor(clock.now() * 10 ** decimals + 1e-6) / 10 ** decimals;
}

/** The `at_s` of a change, as the user has chosen: null for the start. */
export const changeTime = () =>
  useView.getState().fromNow && playheadForEdit() > 0 ? playheadForEdit() : null;

/** Sets a key in one variant, from the start unless a time is given. */
export const setInVariant = ({ index }: Lane, key: string, value: unknown, at_s: number | null = null) =>
  edit({ kind: "set_variant", variant: index, key, value, at_s });

/** Sets a key in all variants, from the time that the user has chosen. */
export function setInAll(key: string, value: unknown): void {
  const at_s = changeTime();
  edit(at_s === null ? { kind: "set", key, value } : { kind: "set_from", key, value, at_s });
}

/** `change` gets the variants as earlier clicks have left them, which the screen may not show yet. */
export function showVariants(change: (shown: number[]) => number[]): void {
  dismissNotice();
  inTurn(async () => {
    if (head === null) return;
    const outcome = await load(head);
    if (outcome.status !== "ready") return;
    const variants = [...new Set(change(outcome.scenario.shown))];
    if (variants.length > 0) await editHead([{ kind: "show", variants }]);
  }).catch(report("That change could not be made"));
}
