// What the trace explorer has open, and the one selection that its views share.
import { create } from "zustand";
import type { CountersView, Focus, Part, ScenarioView, Table, TraceView } from "../engine/generated";

/** A placement scenario with a trace, which names the recording and its machine. */
export interface Recording {
  text: string;
  trace: TraceView;
}

export interface Counted {
  name: string;
  view: CountersView;
  floats: Float32Array;
  warnings: string[];
}

/** A trace from after a change. Without a `policy`, the advised change is meant. */
export interface Later {
  /** Unset until the trace is open, since a link holds only the scenario that names it. */
  name?: string;
  text: string;
  policy: string | null;
}

export const EVERYTHING: Focus = { part: {} };

interface Explorer {
  recording: Recording | null;
  later: Later | null;
  counters: Counted[];
  /** The counters on screen, in place of the recording. */
  counted: Counted | null;
  tab: "explore" | "decide";
  /** Null until the user or a finding picks one. */
  table: Table | null;
  focus: Focus;
  /** Counts the times that a trace got new names. Its scenario's text stays the same, but the answers do not. */
  revision: number;
  /** A recording that a server made, and of which there is no file on this computer. */
  unsaved: File | null;
}

export const useExplorer = create<Explorer>(() => ({
  recording: null,
  later: null,
  counters: [],
  counted: null,
  tab: "explore",
  table: null,
  focus: EVERYTHING,
  revision: 0,
  unsaved: null,
}));

/** As much of the explorer as a link holds. */
export type LinkedView = Pick<Explorer, "tab" | "focus" | "later">;

let expected: { text: string; view: LinkedView; unlessSeen: boolean } | undefined;

/** A link's view is kept for its scenario, whose trace may come much later. */
export function expectView(text: string, view: LinkedView, { unlessSeen = false } = {}): void {
  expected = { text, view, unlessSeen };
}

/** How each trace was left, by its hash, and the scenario that it was in. */
const leftViews = new Map<string, LinkedView & Pick<Explorer, "table"> & { text: string }>();

useExplorer.subscribe(({ recording, tab, focus, later, table }) => {
  if (recording) leftViews.set(recording.trace.hash, { text: recording.text, tab, focus, later, table });
});

function viewToResume(text: string, hash: string) {
  const left = leftViews.get(hash);
  if (!left) return { focus: EVERYTHING, later: null, tab: "explore", table: null } as const;
  const { tab, focus, later, table } = left;
  // Nodes are indexes into a machine that may have changed.
  return {
    tab,
    later,
    table,
    focus: left.text === text ? focus : { part: focus.part, source: focus.source },
  };
}

/** Makes the scenario's trace the explorer's, if it has one that the explorer can show. */
export function takeUp(text: string, { lab, trace }: ScenarioView): void {
  if (lab !== "placement" || !trace) return;
  const asked = expected?.text === text ? expected : undefined;
  const linked = asked &&
    !(asked.unlessSeen && leftViews.has(trace.hash)) && { ...asked.view, counted: null };
  expected = undefined;
  if (useExplorer.getState().recording?.text === text && !linked) return;
  useExplorer.setState({ recording: { text, trace }, ...viewToResume(text, trace.hash), ...linked });
}

/** New symbols number the lines and objects afresh, so a selected number would mean another one. */
export function noteNewNames({ renumbers }: { renumbers: boolean }): void {
  if (renumbers) refocus({}, { site: undefined, object: undefined });
  useExplorer.setState(({ revision }) => ({ revision: revision + 1 }));
}

const MOST_COUNTERS = 12;

export function addCounters(added: Counted): void {
  const others = useExplorer.getState().counters.filter(({ name }) => name !== added.name);
  useExplorer.setState({ counters: [...others.slice(1 - MOST_COUNTERS), added], counted: added });
}

/** Changes some of the selection. An undefined value lets go of that part. */
export function refocus(part: Part, ends: Omit<Focus, "part"> = {}): void {
  useExplorer.setState(({ focus }) => ({ focus: { ...focus, ...ends, part: { ...focus.part, ...part } } }));
}

const PART_KEYS = ["from_s", "to_s", "pid", "tid", "from_page", "to_page"] as const;
const END_KEYS = ["node", "home", "source", "site", "object"] as const;

/** As written in a link: `pid_7*home_0`. Equal selections have equal keys. */
export function focusKey({ part, ...ends }: Focus): string {
  const values = { ...part, ...ends };
  const given = [...PART_KEYS, ...END_KEYS].filter((key) => values[key] !== undefined);
  return given.map((key) => `${key}_${values[key]}`).join("*");
}

/** What makes no sense is dropped. */
export function parseFocus(text: string): Focus {
  const read = (keys: readonly string[]) =>
    Object.fromEntries(
      text.split("*").flatMap((field) => {
        const key = keys.find((each) => field.startsWith(`${each}_`));
        const value = Number(field.slice((key?.length ?? 0) + 1) || Number.NaN);
        return key && value >= 0 && value < 2 ** 32 && (key.endsWith("_s") || Number.isInteger(value))
          ? [[key, value]]
          : [];
      }),
    );
  return { ...read(END_KEYS), part: read(PART_KEYS) };
}
