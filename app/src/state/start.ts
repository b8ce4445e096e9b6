// Start-up and navigation: from the address to a scenario on screen.

import { hasScenario, restoreStep, type Scene, showText } from "./actions";
import { builtInText } from "./catalog";
import { classroom, useClassroom } from "./classroom";
import { engine } from "./engine";
import { expectView, useExplorer } from "./explorer";
import { fetchSamples } from "./files";
import { showForm } from "./forms";
import { arriveAt, currentEntry, type Entry, isOfOpenLesson, keepAddressCurrent } from "./history";
import {
  decodeClassLink,
  decodeFormLink,
  decodeLink,
  ENGINE_VERSION,
  LinkError,
  type LinkSource,
} from "./link";
import { startsLive } from "./liveStart";
import { FROM_THE_TOP } from "./present";
import { report, useSession } from "./session";
import { useView } from "./view";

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

async function openAddress(opening: string): Promise<void> {
  const inClass = decodeClassLink(location.hash);
  if (inClass) {
    await (await classroom()).follow(inClass, currentEntry()?.text);
    // The lab behind the page waits at its start.
    if (inClass.kind !== "lesson")
      await showText(currentEntry()?.text ?? textOf({ id: opening }), { time: 0, playing: false });
    return;
  }
  if (useClassroom.getState().lesson) (await classroom()).closeLesson();
  const form = decodeFormLink(location.hash);
  if (form) {
    // The entry also has a text that is too long for the address.
    showForm(currentEntry()?.form ?? form);
    return showText(currentEntry()?.text ?? textOf({ id: opening }), { time: 0, playing: false });
  }
  const link = decodeLink(location.hash, opening);
  if (!link) return showText(currentEntry()?.text ?? textOf({ id: opening }));
  const { source, time, playing, view, dock, metric, focus, selection, explorer } = link;
  const text = textOf(source);
  useView.setState({ page: explorer ? "traces" : "lab", view, dock, metric, focus, selection });
  if (explorer) expectView(text, { tab: explorer.decide ? "decide" : "explore", focus: explorer.focus });
  await showText(text, time === undefined ? FROM_THE_TOP : { time, playing: playing ?? false });
}

/** A lesson's words must not stand beside another scene, nor its scene give away a prediction. */
async function sceneAt(entry: Entry): Promise<Scene> {
  const { text, lesson } = entry;
  if (isOfOpenLesson(entry)) return { text };
  const cameFromList = decodeClassLink(location.hash)?.kind === "lessons";
  const { resume, closeLesson, showLessons } = await classroom();
  if (lesson) return resume(lesson, text);
  closeLesson();
  if (cameFromList) showLessons();
  return { text, cue: cameFromList ? { time: 0, playing: false } : undefined };
}

function onNavigation(opening: string): void {
  // A restarted server prints the same address with another token.
  if (location.hash.startsWith("#token=")) {
    location.reload();
    return;
  }
  const entry = currentEntry();
  useSession.setState({ notice: null });
  if (!entry) {
    followAddress(opening).catch(report("The link could not be opened"));
    return;
  }
  arriveAt(entry);
  if (entry.form) showForm(entry.form);
  else useView.setState({ page: entry.exploring ? "traces" : "lab" });
  // Back from a problem that was played in the lab.
  if (/[#&]homework(_z)?=/.test(location.hash) && useClassroom.getState().assignment)
    useView.setState({ page: "homework" });
  useExplorer.setState({ counted: null });
  const leaveTrace = () => {
    if (entry.exploring && useExplorer.getState().recording?.text !== entry.text)
      useExplorer.setState({ recording: null });
  };
  restoreStep(entry.position, () => sceneAt(entry))
    .then(leaveTrace)
    .catch(report("That step could not be restored"));
}

/** `opening` is the built-in scenario shown when the address names none, or one that cannot be shown. */
export async function start(opening: string): Promise<void> {
  const live = startsLive();
  if (live) useView.setState({ page: "live" });
  const [{ catalog }, samples] = await Promise.all([engine.request({ kind: "catalog" }), fetchSamples()]);
  useSession.setState({ catalog, samples });
  const entry = currentEntry();
  if (entry) arriveAt(entry);
  addEventListener("popstate", () => onNavigation(opening));
  keepAddressCurrent();
  // The lab behind the Live page waits at its start.
  if (live) return showText(textOf({ id: opening }), { time: 0, playing: false });
  await followAddress(opening).catch(report("The link could not be opened"));
  const waitsForTrace = useSession.getState().notice?.kind === "needs_trace";
  if (!hasScenario() && !waitsForTrace) await showText(textOf({ id: opening }));
}
