import { main } from "./lib/run.mjs";
import { generateTypes } from "./lib/setup.mjs";

await main(generateTypes);
