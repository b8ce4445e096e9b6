// Start-up and navigation: from the address to a scenario on screen.

import { hasScenario, openExplorer, openPage, restoreStep, type Scene, showText } from "./actions";
import { builtInText } from "./catalog";
import { classroom, useClassroom } from "./classroom";
import { clock } from "./clock";
import { engine } from "./engine";
import { expectView, useExplorer } from "./explorer";
import { fetchSamples } from "./files";
import { setForm } from "./forms";
import {
  arriveAt,
  currentEntry,
  type Entry,
  isOfOpenLesson,
  keepAddressCurrent,
  replaceNextStep,
} from "./history";
import {
  decodeClassLink,
  decodeFormLink,
  decodeLink,
  decodePageLink,
  ENGINE_VERSION,
  encodePageLink,
  LinkError,
  type LinkSource,
} from "./link";
import { startsLive, takeTokenFromAddress } from "./liveStart";
import { showPlace, showsScenario } from "./places";
import { FROM_THE_TOP } from "./present";
import { report, useSession } from "./session";
import { useView } from "./view";

/** The lab behind a page waits at its start. */
const WAITING = { time: 0, playing: false };

function textOf(source: LinkSource): string {
  if ("text" in source) return source.text;
  const text = builtInText(source);
  if (text !== undefined) return text;
  throw new LinkError(
    `There is no built-in scenario called “${source.id.slice(0, 60)}”.`,
    "Choose one from the list.",
  );
}

async function followAddress(opening: string): Promise<void> {
  const made = new URLSearchParams(location.hash.slice(1)).get("engine")?.slice(0, 20);
  await openAddress(opening);
  if (!made || made === ENGINE_VERSION || useSession.getState().notice) return;
  const lines = [
    `It was made with numalab ${made}, and this is ${ENGINE_VERSION}. Figures may differ from what its sender saw.`,
  ];
  useSession.setState({ notice: { kind: "news", title: "This link comes from another version", lines } });
}

async function showBehindPage(opening: string): Promise<void> {
  await showText(currentEntry()?.text ?? textOf({ id: opening }), WAITING);
  if (hasScenario()) return;
  // The scenario's trace went with the reload. It is asked for when Back reaches a step that shows it.
  replaceNextStep();
  await showText(textOf({ id: opening }), WAITING);
}

async function openAddress(opening: string): Promise<void> {
  const inClass = decodeClassLink(location.hash);
  if (inClass) {
    await (await classroom()).follow(inClass, currentEntry()?.text);
    if (inClass.kind !== "lesson") await showBehindPage(opening);
    return;
  }
  if (useClassroom.getState().lesson) (await classroom()).closeLesson();
  // After a reload, the entry also has what the address cannot hold.
  const kept = currentEntry()?.place;
  const place =
    kept && !showsScenario(kept) ? kept : (decodeFormLink(location.hash) ?? decodePageLink(location.hash));
  if (place) {
    if (!kept && "text" in place && place.text) setForm(place.page, place.text);
    showPlace(place);
    return showBehindPage(opening);
  }
  const link = decodeLink(location.hash, opening);
  if (!link) {
    showPlace(kept ?? { page: "lab" });
    return showText(currentEntry()?.text ?? textOf({ id: opening }));
  }
  const { source, time, playing, view, dock, metric, focus, selection, explorer } = link;
  const text = textOf(source);
  useView.setState({ page: explorer ? "traces" : "lab", view, dock, metric, focus, selection });
  if (explorer) expectView(text, explorer);
  await showText(text, time === undefined ? FROM_THE_TOP : { time, playing: playing ?? false });
}

/** A lesson's words must not stand beside another scene, nor its scene give away a prediction. */
async function sceneAt(entry: Entry): Promise<Scene> {
  const { text, lesson, place } = entry;
  if (!isOfOpenLesson(entry)) {
    const { resume, closeLesson } = await classroom();
    if (lesson) return resume(lesson, text);
    closeLesson();
  }
  const staysPut = showsScenario(place) || text === useSession.getState().picture?.text;
  return { text, cue: staysPut ? undefined : WAITING };
}

function onNavigation(opening: string): void {
  // A restarted server prints the same address with another token.
  if (takeTokenFromAddress()) {
    openPage("live");
    import("../live/Sources").then((live) => live.watchServer()).catch(report("The host could not be read"));
    return;
  }
  const entry = currentEntry();
  useSession.setState({ notice: null });
  if (!entry) {
    followAddress(opening).catch(report("The link could not be opened"));
    return;
  }
  arriveAt(entry);
  showPlace(entry.place);
  if (!showsScenario(entry.place)) clock.pause();
  const isExplorer = entry.place.page === "traces";
  // Since a reload, only the address knows how this trace was left.
  const view = isExplorer && !decodeClassLink(location.hash) && decodeLink(location.hash, opening)?.explorer;
  if (view) expectView(entry.text, view, { unlessSeen: true });
  useExplorer.setState({ counted: null });
  const leaveTrace = () => {
    if (isExplorer && useExplorer.getState().recording?.text !== entry.text)
      useExplorer.setState({ recording: null });
  };
  restoreStep(entry.position, () => sceneAt(entry))
    .then(leaveTrace)
    .catch(report("That step could not be restored"));
}

/** `opening` is the built-in scenario shown when the address names none, or one that cannot be shown. */
export async function start(opening: string): Promise<void> {
  if (startsLive()) history.replaceState(null, "", encodePageLink("live"));
  // Live needs no engine, so it does not wait for one.
  if (decodePageLink(location.hash)?.page === "live") showPlace({ page: "live" });
  const firstPage = useView.getState().page;
  const [{ catalog }, samples] = await Promise.all([engine.request({ kind: "catalog" }), fetchSamples()]);
  useSession.setState({ catalog, samples });
  const pageSinceChosen = useView.getState().page;
  const entry = currentEntry();
  if (entry) arriveAt(entry);
  addEventListener("popstate", () => onNavigation(opening));
  keepAddressCurrent();
  await followAddress(opening).catch(report("The link could not be opened"));
  const waitsForTrace = useSession.getState().notice?.kind === "needs_trace";
  if (!hasScenario() && !waitsForTrace) await showText(textOf({ id: opening }));
  // The header works while the engine loads, and the address has just taken back what was chosen there.
  if (pageSinceChosen === firstPage || pageSinceChosen === "lab") return;
  if (pageSinceChosen === "traces") openExplorer();
  else openPage(pageSinceChosen);
}
