import { type Connect, type FromEngine, plainProblem } from "./transport";

/** Runs the engine as WebAssembly in a Web Worker. */
export const connectWorker: Connect = (receive) => {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  worker.onmessage = (event: MessageEvent<FromEngine>) => receive(event.data);
  // The worker reports its own crashes, so an error here means that its script did not load.
  worker.onerror = () =>
    receive({
      type: "crashed",
      problem: plainProblem("The engine could not be loaded.", "Check the connection and reload the page."),
    });
  return {
    send: (message) => worker.postMessage(message),
    close: () => {
      worker.onmessage = null;
      worker.onerror = null;
      worker.terminate();
    },
  };
};
