// Files in and out: the user's own, the shipped recordings, and saving.

import { saveFile } from "../desktop/files";
import type { Answer, RequestOptions } from "../engine/client";
import type { TablePreview } from "../engine/generated";
import { engine } from "./engine";
import { isDesktop } from "./liveStart";
import { scenarioOnScreen } from "./onScreen";
import { report, type Sample, useSession } from "./session";

const sampleUrl = (file: string) => `${import.meta.env.BASE_URL}samples/${encodeURIComponent(file)}`;

export async function fetchSamples(): Promise<Sample[]> {
  try {
    return await (await fetch(sampleUrl("index.json"))).json();
  } catch {
    // The lab works without its recordings; it just does not offer them.
    return [];
  }
}

export type FileSource = (signal: AbortSignal) => Promise<Blob>;

export const sampleSource = (sample: Pick<Sample, "file">) => async (signal?: AbortSignal) => {
  const response = await fetch(sampleUrl(sample.file), { signal });
  if (!response.ok) throw new Error(`The server answered ${response.status} for ${sample.file}.`);
  return response.blob();
};

let latest = new AbortController();

/** Shows the work's progress, with a way to cancel it. A later call supersedes this one. */
export async function whileReading<T>(
  label: string,
  work: (options: Required<RequestOptions>) => Promise<T>,
): Promise<T> {
  latest.abort();
  const controller = new AbortController();
  latest = controller;
  const { signal } = controller;
  const onProgress = (progress: number) => {
    if (!signal.aborted)
      useSession.setState({ reading: { label, progress, cancel: () => controller.abort() } });
  };
  try {
    onProgress(0);
    const result = await work({ signal, onProgress });
    signal.throwIfAborted();
    return result;
  } finally {
    if (latest === controller) useSession.setState({ reading: null });
  }
}

/** By role, the name of a table's column. */
export type Columns = TablePreview["guesses"];

/** Hands a file to the engine. `text` is the scenario that a machine or a trace may join. */
export const readFile = (
  name: string,
  source: FileSource,
  text: string | null,
  columns?: Columns,
): Promise<Answer<"open">> =>
  whileReading(`Reading ${name}`, async (options) => {
    const file = await engine.attach(await source(options.signal));
    return engine.request({ kind: "open", file, name, text, columns }, options);
  });

/** Gives a sample's trace, which `text` names, the source of its program. */
export async function readSourceOf({ source: file }: Sample, text: string): Promise<void> {
  if (file) await readFile(file, sampleSource({ file }), text);
}

/** The file is named after the first words of `title`. */
export async function saveBlob(title: string, extension: string, blob: Blob): Promise<void> {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["scenario"];
  const name = `${words.slice(0, 8).join("-")}.${extension}`;
  if (isDesktop) return saveFile(name, blob);
  const anchor = document.createElement("a");
  anchor.download = name;
  anchor.href = URL.createObjectURL(blob);
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}

export function saveText(title: string, extension: string, type: string, text: string): void {
  saveBlob(title, extension, new Blob([text], { type })).catch(report("The file could not be saved"));
}

export function saveScenario(): void {
  const scenario = scenarioOnScreen();
  if (scenario) saveText(scenario.title, "toml", "application/toml", scenario.text);
}
