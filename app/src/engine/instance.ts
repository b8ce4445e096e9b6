import { createWorkerEngine, type Engine } from "./client";

/** The app's engine. It starts on the first request. */
export const engine: Engine = createWorkerEngine();
