// Undo is the browser's history: each scenario text and each page is an entry, so Back and Ctrl+Z are one mechanism.
import { create } from "zustand";
import { builtInOf } from "./catalog";
import { type LessonLink, lessonLink, useClassroom } from "./classroom";
import { clock, useClock } from "./clock";
import { useExplorer } from "./explorer";
import { useForms } from "./forms";
import { encodeLink, fitsInLink, type LinkState } from "./link";
import { textOnScreen } from "./onScreen";
import { hashOfPlace, isSamePlace, type Place, placeOnScreen, showsScenario } from "./places";
import { useSession } from "./session";
import { keptText } from "./stored";
import { isExploring, useView } from "./view";

/** The entry holds the text too, so that a scenario too long for a link survives Back and reload. */
export interface Entry {
  position: number;
  text: string;
  place: Place;
  /** The step whose scene this is. */
  lesson: LessonLink | null;
}

const NEWEST_KEY = "numalab.newest";
const SYNC_DELAY_MS = 250;
/** The browser says nothing if it has forgotten the step. */
const LONGEST_JOURNEY_MS = 1000;

/** Where undo or redo is going. */
let journey: { to: number; untilMs: number } | null = null;

export const useHistory = create(() => ({ position: -1, newest: -1 }));

export function currentEntry(): Entry | null {
  const entry: Partial<Entry> | null = history.state;
  return entry?.place && typeof entry.text === "string" && typeof entry.position === "number"
    ? (entry as Entry)
    : null;
}

export const isOfOpenLesson = ({ lesson }: Entry) => JSON.stringify(lesson) === JSON.stringify(lessonLink());

/** The scene of a closed lesson stays as a bare scenario. */
export function forgetLesson(): void {
  const entry = currentEntry();
  if (entry?.lesson) history.replaceState({ ...entry, lesson: null } satisfies Entry, "");
}

/** With `exact`, the time is written even while playing, as a shared link needs. */
export function linkState(text: string, exact: boolean): LinkState {
  const source = builtInOf(text) ?? { text };
  if (isExploring()) {
    const { tab, focus, later } = useExplorer.getState();
    return { source, explorer: { tab, focus, later } };
  }
  const { view, dock, metric, focus, selection } = useView.getState();
  const { playing } = useClock.getState();
  const moment = exact || !playing ? { time: clock.now(), playing } : {};
  return { source, ...moment, view, dock, metric, focus, selection };
}

function address(text: string, place: Place): string {
  const hash = hashOfPlace(place) ?? (fitsInLink(text) ? encodeLink(linkState(text, false)) : "");
  return location.pathname + location.search + hash;
}

/** Typing changes a form's entry, and adds no steps. */
function keepForm(): void {
  const entry = currentEntry();
  if (!entry || !("text" in entry.place)) return;
  const place = { page: entry.place.page, text: useForms.getState()[entry.place.page] };
  if (place.text !== entry.place.text)
    history.replaceState({ ...entry, place } satisfies Entry, "", address(entry.text, place));
}

/** How far redo can go is kept across a reload, where storage allows. */
function newestPosition(set?: number): number {
  return Number(
    keptText("sessionStorage", NEWEST_KEY, set?.toString()) ?? set ?? useHistory.getState().newest,
  );
}

let replaces = false;

/** For a change that the user did not make, and that would bury their own steps. */
export function replaceNextStep(): void {
  replaces = true;
}

/** Records `text` and the page on screen: as a new step, or in the entry that the browser made for an address opened by hand. */
export function record(text: string): void {
  keepForm();
  const entry = currentEntry();
  const adds = !replaces;
  replaces = false;
  const place = placeOnScreen();
  const isOfSameLesson = entry && (!showsScenario(place) || isOfOpenLesson(entry));
  if (entry?.text === text && isSamePlace(entry.place, place) && isOfSameLesson) return;
  const position = useHistory.getState().position + Number(adds);
  history[entry && adds ? "pushState" : "replaceState"](
    { position, text, place, lesson: showsScenario(place) ? lessonLink() : null } satisfies Entry,
    "",
    address(text, place),
  );
  journey = null;
  useHistory.setState({ position, newest: newestPosition(position) });
}

export function arriveAt({ position }: Entry): void {
  if (journey?.to === position) journey = null;
  useHistory.setState({ position, newest: Math.max(position, newestPosition()) });
}

/** A held key repeats faster than the browser arrives, and must not go back out of the app. */
function travel(steps: 1 | -1): void {
  const { position, newest } = useHistory.getState();
  const to = (journey && performance.now() < journey.untilMs ? journey.to : position) + steps;
  if (to < 0 || to > newest) return;
  journey = { to, untilMs: performance.now() + LONGEST_JOURNEY_MS };
  history.go(steps);
}

export const undo = () => travel(-1);
export const redo = () => travel(1);

/** Keeps the view and the paused time in the address, without adding steps. */
export function keepAddressCurrent(): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const sync = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      keepForm();
      const entry = currentEntry();
      if (!entry || !showsScenario(entry.place) || entry.place.page !== useView.getState().page) return;
      if (lessonLink() ? isOfOpenLesson(entry) : entry.text === textOnScreen())
        history.replaceState(entry, "", address(entry.text, entry.place));
    }, SYNC_DELAY_MS);
  };
  useForms.subscribe(sync);
  useView.subscribe(sync);
  useExplorer.subscribe(sync);
  useClassroom.subscribe(sync);
  useClock.subscribe((now, before) => (now.playing && before.playing ? undefined : sync()));
  useSession.subscribe((now, before) => (now.picture === before.picture ? undefined : sync()));
}
