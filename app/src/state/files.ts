// Files in and out: the user's own, the shipped recordings, and saving.
import type { OpenedFile } from "../engine/generated";
import { engine } from "../engine/instance";
import { type Sample, useSession } from "./session";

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

export const sampleSource =
  (sample: Sample): FileSource =>
  async (signal) => {
    const response = await fetch(sampleUrl(sample.file), { signal });
    if (!response.ok) throw new Error(`The server answered ${response.status} for ${sample.file}.`);
    return response.blob();
  };

let latest = new AbortController();

/** Hands a file to the engine, with progress. `text` is the scenario that a machine or a trace may join. */
export async function readFile(name: string, source: FileSource, text: string | null): Promise<OpenedFile> {
  latest.abort();
  const controller = new AbortController();
  latest = controller;
  const { signal } = controller;
  const onProgress = (progress: number) => {
    const reading = { label: `Reading ${name}`, progress, cancel: () => controller.abort() };
    if (!signal.aborted) useSession.setState({ reading });
  };
  try {
    onProgress(0);
    const file = await engine.attach(await source(signal));
    const { opened } = await engine.request({ kind: "open", file, name, text }, { signal, onProgress });
    signal.throwIfAborted();
    return opened;
  } finally {
    if (latest === controller) useSession.setState({ reading: null });
  }
}

export function saveScenario(): void {
  const { picture } = useSession.getState();
  if (!picture) return;
  const words = picture.scenario.title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["scenario"];
  const anchor = document.createElement("a");
  anchor.download = `${words.slice(0, 8).join("-")}.toml`;
  anchor.href = URL.createObjectURL(new Blob([picture.text], { type: "application/toml" }));
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}
