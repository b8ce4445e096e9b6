// `npm run bench [NAME]...`. It prints figures and fails nothing: timings depend on the machine.

import os from "node:os";
import { ensureBrowser } from "./lib/browser.mjs";
import { main, Stop } from "./lib/run.mjs";
import { buildNative, bundleApp, prepareShippedApp } from "./lib/setup.mjs";

const [BOTH_ENGINES, PAGE] = [
  [prepareShippedApp, buildNative],
  [prepareShippedApp, ensureBrowser, bundleApp],
];
/** What each file of bench/ needs. It is loaded only then, since some import npm packages. */
const BENCHMARKS = {
  engine: BOTH_ENGINES,
  paging: [buildNative],
  coherence: [prepareShippedApp],
  persistence: BOTH_ENGINES,
  controller: BOTH_ENGINES,
  traces: BOTH_ENGINES,
  playback: PAGE,
  explorer: PAGE,
  shapes: [buildNative],
  live: [buildNative],
  recording: [buildNative],
  hardware: [buildNative],
  calibrate: [buildNative],
  try: [buildNative],
  history: [buildNative],
  soak: PAGE,
};

await main(async () => {
  const [all, chosen] = [Object.keys(BENCHMARKS), process.argv.slice(2)];
  if (!chosen.every((name) => all.includes(name)))
    throw new Stop(`usage: npm run bench [${all.join("|")}]...`);
  const names = chosen.length > 0 ? chosen : all;
  for (const need of new Set(names.flatMap((name) => BENCHMARKS[name]))) await need();
  console.log(
    `\n${os.cpus()[0]?.model}, ${os.availableParallelism()} cores, Node ${process.versions.node}\n`,
  );
  for (const name of names) await (await import(`./bench/${name}.mjs`)).bench();
});
