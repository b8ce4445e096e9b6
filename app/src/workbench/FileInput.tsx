// The three ways in for a file: pick it, drop it anywhere, or paste its text.
import { type ReactNode, useEffect, useRef, useState } from "react";
import { openFile } from "../state/actions";
import { isTyping } from "./shortcuts";

export function OpenButton({ className, children }: { className: string; children: ReactNode }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" className={className} onClick={() => input.current?.click()}>
        {children}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        onChange={(event) => {
          const file = event.target.files?.[0];
          if (file) openFile(file.name, file);
          // Otherwise the same file could not be picked twice.
          event.target.value = "";
        }}
      />
    </>
  );
}

function onPaste(event: ClipboardEvent): void {
  if (isTyping(event.target)) return;
  const file = event.clipboardData?.files[0];
  const text = event.clipboardData?.getData("text/plain");
  if (file) openFile(file.name, file);
  else if (text?.trim()) openFile("Pasted text", new Blob([text]));
}

export function DropZone() {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    const options = { signal: controller.signal, capture: true };
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      setOver(event.type === "dragover");
      const file = event.type === "drop" && event.dataTransfer.files[0];
      if (file) openFile(file.name, file);
    };
    addEventListener("dragover", onDrag, options);
    addEventListener("drop", onDrag, options);
    addEventListener("dragleave", (event) => event.relatedTarget === null && setOver(false), options);
    addEventListener("paste", onPaste, options);
    return () => controller.abort();
  }, []);
  if (!over) return null;
  return (
    <div className="drop-zone">
      <strong>Drop to open</strong>
      <p>A perf.data, a CSV of accesses, the output of numactl -H, or a scenario.</p>
      <p className="muted">It is read in this browser and sent nowhere.</p>
    </div>
  );
}
