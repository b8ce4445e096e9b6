// The three ways in for a file: pick it, drop it anywhere, or paste its text.
import { type ReactNode, useEffect, useRef, useState } from "react";
import { create } from "zustand";
import { onArrival, pickFiles } from "../desktop/files";
import { appendPaste } from "../state/forms";
import { isDesktop } from "../state/liveStart";
import { openFiles } from "../state/opening";
import { report, useSession } from "../state/session";
import { useView } from "../state/view";
import { useWindowEvent } from "../ui/useWindowEvent";
import { isTyping } from "./shortcuts";

/** The page on screen may take files for itself. It resolves to false for those that it has no use for. */
export const useIntake = create<{ take: ((files: File[]) => Promise<boolean>) | null }>(() => ({
  take: null,
}));

async function receive(files: File[]): Promise<void> {
  const { take } = useIntake.getState();
  if (!(take && (await take(files)))) await openFiles(files);
}

interface OpenProps {
  className: string;
  children: ReactNode;
  /** Takes one file, which is then not opened in the usual way. */
  onFile?: (file: File) => void;
}

export function OpenButton({ className, children, onFile }: OpenProps) {
  const input = useRef<HTMLInputElement>(null);
  const take = (files: File[]) => (onFile ? files.forEach(onFile) : void receive(files));
  const pick = () =>
    isDesktop ? pickFiles().then(take, report("The file could not be opened")) : input.current?.click();
  return (
    <>
      <button type="button" className={className} onClick={pick}>
        {children}
      </button>
      <input
        ref={input}
        type="file"
        multiple={!onFile}
        hidden
        onChange={(event) => {
          take([...(event.target.files ?? [])]);
          // Otherwise the same file could not be picked twice.
          event.target.value = "";
        }}
      />
    </>
  );
}

function onPaste(event: ClipboardEvent): void {
  if (isTyping(event.target)) return;
  const files = [...(event.clipboardData?.files ?? [])];
  const text = event.clipboardData?.getData("text/plain");
  const link = text?.trim().match(/^[^\s#]*(#v=\d+&\S+)$/)?.[1];
  if (files.length > 0) void receive(files);
  else if (link) location.hash = link;
  else if (text && useView.getState().page === "diagnose") appendPaste(text);
  else if (text?.trim()) void receive([new File([text], "Pasted text")]);
}

export function DropZone() {
  const [over, setOver] = useState(false);

  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    setOver(event.type === "dragover");
    if (event.type === "drop") void receive([...event.dataTransfer.files]);
  };
  const first = { capture: true };
  useWindowEvent("dragover", onDrag, first);
  useWindowEvent("drop", onDrag, first);
  useWindowEvent("dragleave", (event) => event.relatedTarget === null && setOver(false), first);
  useWindowEvent("paste", onPaste, first);
  const isReady = useSession((session) => session.catalog !== null);
  useEffect(() => {
    const open = (files: Promise<File[]>) =>
      files.then(receive).catch(report("The file could not be opened"));
    if (isDesktop && isReady) void onArrival(open, setOver);
  }, [isReady]);
  if (!over) return null;
  return (
    <div className="drop-zone">
      <strong>Drop to open</strong>
      <p>
        A perf.data or another trace, with its program and sources; the output of numastat, nvidia-smi, PCM or
        perf stat; a machine from numactl, lscpu, hwloc or Intel MLC; timings from numalab try; a graph’s edge
        list; a scenario; or several at once.
      </p>
      <p className="muted">It is read on this computer and sent nowhere.</p>
    </div>
  );
}
