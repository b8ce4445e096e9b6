// Where an opened file goes: into the scenario on screen, to a lab, or to the trace explorer.
import { create } from "zustand";
import { problemOf } from "../engine/client";
import type { FileRole, Problem, TablePreview } from "../engine/generated";
import { dismissNotice, joinableText, load, openPage, openText, showAwaited, showText } from "./actions";
import { classroom } from "./classroom";
import { addCodeFiles, isBinary } from "./codeFiles";
import { engine } from "./engine";
import { addCounters, noteNewNames, useExplorer } from "./explorer";
import { type Columns, type FileSource, readFile, readSourceOf, sampleSource, whileReading } from "./files";
import { appendPaste, setForm } from "./forms";
import { isCancellation, type Notice, report, type Sample, useSession } from "./session";
import { useTrial } from "./trial";
import { isExploring, useView } from "./view";

export interface UserTable {
  file: File;
  preview: TablePreview;
  columns: Columns;
  /** Why it did not open as it is. */
  problem?: Problem;
}

/** `latest` is the last table that opened, and `asking` the one whose columns the user is naming. */
export const useTables = create<{ latest?: UserTable; asking?: UserTable }>(() => ({}));

interface Way {
  columns?: Columns;
  /** A trace for the placement lab goes there, and not to the explorer. */
  toLab?: boolean;
  sample?: Sample;
  /** Gets the text of a file that describes a host. */
  onPasted?: (text: string) => void;
}

const isDiagnosing = () => useView.getState().page === "diagnose";

async function isForExplorer(text: string): Promise<boolean> {
  const { outcome } = await engine.request({ kind: "load", text });
  if (outcome.status === "needs_trace") return isExploring();
  return outcome.scenario.lab === "placement" && outcome.scenario.trace !== null;
}

async function onMachine(text: string, machine?: string): Promise<string> {
  if (!machine || !(await isForExplorer(text))) return text;
  const edits = [{ kind: "set", key: "machine", value: machine } as const];
  return (await engine.request({ kind: "edit", text, edits })).text;
}

async function open(
  name: string,
  source: FileSource,
  { columns, toLab, sample, onPasted }: Way = {},
): Promise<FileRole> {
  const [before, { notice }] = [joinableText(), useSession.getState()];
  const awaited = notice?.kind === "needs_trace" ? notice : null;
  const { opened, floats } = await readFile(name, source, before, columns);
  const { what, warnings, counters, trial, pasted } = opened;
  if (pasted !== null) onPasted?.(pasted);
  // `openFiles` shows the text once it has that of all the files.
  if (what === "pasted" || (pasted !== null && isDiagnosing())) return "pasted";
  if (trial) {
    useTrial.setState({ opened: { name, trial } });
    openPage("trial");
    return what;
  }
  // It changes neither the scenario nor the page. `openFiles` adds it once its trace is there.
  if (what === "code") return what;
  // Most recordings are called perf.data, so the wrong one is easily taken for the right one.
  if (awaited?.name === name && (what === "trace" || what === "graph") && opened.text !== before && !sample) {
    useSession.setState({ notice: { ...awaited, namesake: opened.text } });
    return what;
  }
  const text = await onMachine(opened.text, sample?.machine);
  if (sample?.source) {
    await readSourceOf(sample, text);
    noteNewNames({ renumbers: false });
  }
  dismissNotice();
  if (what === "lesson" || what === "assignment") {
    const { openLesson, openAssignment } = await classroom();
    await (what === "lesson" ? openLesson({ text }) : openAssignment({ text }));
    return what;
  }
  if (what === "trace") useExplorer.setState({ counted: null });
  if (counters) addCounters({ name, view: counters, floats, warnings });
  // A snapshot that adds to the trace on screen leaves it there.
  const joins = counters !== null && before !== null && text !== before;
  if (joins) useExplorer.setState({ counted: null });
  if (awaited && text === before && !counters) {
    await showAwaited(text);
    return what;
  }
  const mayExplore = (what === "trace" && !toLab) || isExploring();
  const explores =
    counters !== null || (what === "machine" && isExploring()) || (mayExplore && (await isForExplorer(text)));
  useView.setState({ page: explores ? "traces" : "lab" });
  await showText(text);
  // The warnings of traces and counters stay beside them; those of other files would be lost.
  if (what !== "trace" && (!counters || joins) && warnings.length > 0)
    useSession.setState({ notice: { kind: "news", title: `Opened ${name}`, lines: warnings } });
  return what;
}

async function previewOf(file: File): Promise<TablePreview | null> {
  return (await engine.request({ kind: "preview", file: await engine.attach(file) })).table;
}

/** Opens the JSON that the engine never sees as a file: a monitor's ticks, and a student's answers. */
async function openJson(file: File): Promise<boolean> {
  const start = await file
    .slice(0, 4096)
    .text()
    .catch(() => "");
  if (/^\s*\{"sequence":\d+,"from_s":/m.test(start)) {
    await (await import("../live/opening")).playRecording(file.name, file, () => openPage("live"));
  } else if (/^\s*\{\s*"format":\s*"numalab-answers"/.test(start))
    await (await import("../classroom/homework/answerFile")).openAnswers(await file.slice(0, 1 << 20).text());
  else return false;
  return true;
}

/** A table that does not open for want of clear names is put to the user. */
export async function openFile(
  file: File,
  columns?: Columns,
  onPasted?: Way["onPasted"],
): Promise<FileRole | null> {
  if (await openJson(file)) return null;
  try {
    const role = await open(file.name, async () => file, { columns, onPasted });
    const preview = role === "trace" ? await previewOf(file) : null;
    if (role === "trace")
      useTables.setState({
        latest: preview ? { file, preview, columns: columns ?? preview.guesses } : undefined,
      });
    return role;
  } catch (error) {
    const preview = isCancellation(error) ? null : await previewOf(file).catch(() => null);
    if (!preview || (!columns && preview.guesses.address)) throw error;
    const asking = {
      file,
      preview,
      columns: columns ?? preview.guesses,
      problem: columns && problemOf(error),
    };
    useTables.setState({ asking });
    return null;
  }
}

const isScenario = ({ name }: File) => Number(name.endsWith(".toml"));

/**
 * Each file joins what the one before left. A scenario goes first, since it replaces everything. Then comes the largest
 * trace after all others, and last the files that name its code.
 */
export async function openFiles(files: File[]): Promise<void> {
  let kept: Notice | null = null;
  const queue = files.toSorted((a, b) => isScenario(b) - isScenario(a) || a.size - b.size);
  const companions: File[] = [];
  const traces: string[] = [];
  const code: File[] = [];
  const pastes = new Map<File, string>();
  let asksForDiagnosis = false;
  for (const file of queue) {
    const before = useSession.getState().notice;
    try {
      // A binary may be large, and is not read just to learn what it is.
      const role = (await isBinary(file))
        ? "code"
        : await openFile(file, undefined, (text) => pastes.set(file, text));
      asksForDiagnosis ||= role === "pasted";
      if (role === "code") code.push(file);
      if (role === "machine" || role === "counters" || role === "pasted") companions.push(file);
      if (role === "trace") traces.push(file.name);
      // A trace brings a machine of its own, which the files dropped with it should add to.
      if (role === "trace") queue.push(...companions.splice(0));
    } catch (error) {
      if (isCancellation(error)) return;
      report(`${file.name} could not be used`)(error);
    }
    // The next file clears the message, so the weightiest is shown again at the end.
    const { notice } = useSession.getState();
    if (notice && notice !== before && notice.kind !== "needs_trace" && kept?.kind !== "problem")
      kept = notice;
    // A bad file must not make a scenario forget that it waits for its trace.
    if (notice?.kind === "problem" && before?.kind === "needs_trace") useSession.setState({ notice: before });
  }
  if (asksForDiagnosis && traces.length === 0) {
    // The earlier text may be of another host. Back still has it.
    const addsToEarlier = isDiagnosing();
    openPage("diagnose");
    if (!addsToEarlier) setForm("diagnose", "");
    for (const file of files) appendPaste(pastes.get(file) ?? "");
    if (kept?.kind === "news") kept = null;
  }
  if (traces.length > 0) useExplorer.setState({ counted: null });
  if (traces.length > 1 && kept?.kind !== "problem") {
    const lines = [
      `One trace is shown at a time, so these were set aside: ${traces.slice(0, -1).join(", ")}.`,
      "To compare two, open the earlier one, and choose the later one under Decide.",
    ];
    kept = { kind: "news", title: `Opened ${traces.at(-1)}, the largest trace`, lines };
  }
  if (kept) useSession.setState({ notice: kept });
  if (traces.length + code.length > 0) await nameCode(code, kept);
}

/** What became of the files is added to `earlier`, the message about those that came with them. */
async function nameCode(files: File[], earlier: Notice | null): Promise<void> {
  let hasFailed = earlier?.kind === "problem";
  const lines = await addCodeFiles(files, (file, error) => {
    hasFailed = true;
    report(`${file.name} could not be used`)(error);
  });
  if (lines.length === 0 || hasFailed || useSession.getState().notice?.kind === "needs_trace") return;
  const news = earlier?.kind === "news" ? earlier : { title: "The program’s files", lines: [] };
  useSession.setState({ notice: { kind: "news", title: news.title, lines: [...news.lines, ...lines] } });
}

export function openSample(sample: Sample): void {
  open(sample.file, sampleSource(sample), { toLab: !isExploring(), sample }).catch(
    report(`${sample.title} could not be opened`),
  );
}

/** Reads a trace from after a change, to set beside the explorer's. */
export function openLater(name: string, source: FileSource): void {
  const read = async () => {
    const { opened } = await readFile(name, source, joinableText());
    if (opened.what !== "trace")
      throw new Error("It is not a trace. Record the host again, as you did before the change.");
    const { later } = useExplorer.getState();
    // Only a link's later trace has no name yet.
    const awaited = later && !later.name ? { ...later, outcome: await load(later.text) } : null;
    if (awaited?.outcome.status === "needs_trace" && awaited.outcome.name === name)
      throw new Error(
        `That is a different ${name} from the one that was compared. Choose the original file, or end the comparison first.`,
      );
    const { text, policy } =
      awaited?.outcome.status === "ready" ? awaited : { text: opened.text, policy: null };
    dismissNotice();
    useExplorer.setState({ later: { name, text, policy }, tab: "decide" });
  };
  read().catch(report(`${name} could not be compared`));
}

/** Starts a scenario of another lab on the selected times, threads and pages. */
export function sendSelection(lab: string): void {
  const { recording, focus } = useExplorer.getState();
  if (!recording) return;
  const edits = [{ kind: "move_to_lab", lab, only: focus.part } as const];
  whileReading("Preparing the selection", (options) =>
    engine.request({ kind: "edit", text: recording.text, edits }, options),
  )
    .then(({ text }) => {
      openText(text);
      if ((focus.node ?? focus.home ?? focus.source ?? focus.site ?? focus.object) === undefined) return;
      const lines = [
        "A lab takes times, a process, a thread and pages, but not a node, a data source, a line of code or an object. To narrow it, click a thread, a mapping or a page first.",
      ];
      useSession.setState({ notice: { kind: "news", title: "The lab got more than the selection", lines } });
    })
    .catch(report("The selection could not be sent"));
}
