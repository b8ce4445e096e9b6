// The Web Worker that holds the engine and the files that it reads.

import type { Program, Reply } from "./protocol";
import { type Job, Scheduler, SLICE_MS } from "./scheduler";
import { type FromEngine, NOT_LOADED, plainProblem, type ToEngine } from "./transport";

/** What engine/wasm exports. It is declared here so that checking types needs no WebAssembly build. */
interface Session {
  attach(file: number, source: ReturnType<typeof bytesOf>): void;
  handle(request: string, sliceMs: number): string;
  lacks(): Program | undefined;
  takeFloats(): Float32Array<ArrayBuffer>;
}

interface Bindings {
  default(): Promise<unknown>;
  Session: new () => Session;
}

const BUILT = import.meta.glob<Bindings>("./wasm/*.js");

// Only workers have it, and the project is typed for the DOM.
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

function post(message: FromEngine, transfer: Transferable[] = []): void {
  self.postMessage(message, { transfer });
}

function reportCrash(error: unknown): void {
  const cause = error instanceof Error ? error.message : String(error);
  post({
    type: "crashed",
    problem: plainProblem(
      `The engine stopped unexpectedly (${cause}).`,
      "It restarts on the next request. If a very large file ran it out of memory, use the command line.",
    ),
  });
}

function bytesOf(blob: Blob) {
  const reader = new FileReaderSync();
  return {
    size: blob.size,
    read: (offset: number, into: Uint8Array) =>
      into.set(new Uint8Array(reader.readAsArrayBuffer(blob.slice(offset, offset + into.length)))),
  };
}

function serve(session: Session): (message: ToEngine) => void {
  const scheduler = new Scheduler(({ id, request }: Job) => {
    const reply: Reply = JSON.parse(session.handle(JSON.stringify(request), SLICE_MS));
    const floats = session.takeFloats();
    const program = session.lacks();
    if (program) post({ type: "outgrown", program });
    else post({ type: "reply", id, reply, floats }, [floats.buffer]);
    return reply;
  });

  // Each slice is a task of its own, which lets messages in. Timers would add 4 ms to every one.
  const { port1, port2 } = new MessageChannel();
  let turnQueued = false;
  const queueTurn = () => {
    if (turnQueued || scheduler.idle) return;
    turnQueued = true;
    port2.postMessage(null);
  };
  port1.onmessage = () => {
    try {
      scheduler.turn();
      turnQueued = false;
      queueTurn();
    } catch (error) {
      reportCrash(error);
    }
  };

  return (message) => {
    if (message.type === "attach") session.attach(message.file, bytesOf(message.blob));
    else if (message.type === "cancel") scheduler.cancel(message.id);
    else scheduler.add(message);
    queueTurn();
  };
}

async function open(program: Program) {
  // The quick build has only the largest program.
  const load = BUILT[`./wasm/${program}.js`] ?? BUILT["./wasm/scripts.js"];
  if (!load) throw new Error("the engine has not been built");
  const { default: init, Session } = await load();
  await init();
  return serve(new Session());
}

// The first message names the program.
self.onmessage = ({ data: program }: MessageEvent<Program>) => {
  const ready = open(program);
  self.onmessage = (event: MessageEvent<ToEngine>) => {
    ready
      .then(
        (accept) => accept(event.data),
        () => post({ type: "crashed", problem: NOT_LOADED }),
      )
      .catch(reportCrash);
  };
};
