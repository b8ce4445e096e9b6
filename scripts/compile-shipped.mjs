// Compiles the shipped engines without putting them in the app, so that CI can do it while other suites wait.

import { main } from "./lib/run.mjs";
import { compileWasm } from "./lib/setup.mjs";

await main(() => compileWasm("shipped"));
