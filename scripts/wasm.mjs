import { main } from "./lib/run.mjs";
import { buildWasm } from "./lib/setup.mjs";

await main(buildWasm);
