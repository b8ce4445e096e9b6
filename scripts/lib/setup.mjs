// Everything that must exist before the app runs. Each step skips what is up to date.

import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { writeNotices } from "./notices.mjs";
import { isFile, npm, root, run, Stop, step, tool } from "./run.mjs";
import { cargo, targetDir, WASM_TARGET, wasmCargo } from "./rust.mjs";

export const wasmDir = path.join(root, "app/src/engine/wasm");
/** An npm that is packing or installing numalab passes its own settings on. */
const AS_IF_ALONE = ["--ignore-scripts", "--global=false", "--dry-run=false"];
const typesDir = path.join(root, "app/src/engine/generated");

/** Runs `work` unless `stamp` shows that it last succeeded on the same `inputs`. */
async function whenChanged(inputs, stamp, work) {
  const hash = createHash("sha256");
  for (const input of inputs) hash.update(input).update(fs.readFileSync(input));
  const digest = hash.digest("hex");
  if (isFile(stamp) && fs.readFileSync(stamp, "utf8") === digest) return;
  await work();
  fs.writeFileSync(stamp, digest);
}

function requireNode() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19)) return;
  throw new Stop(
    `numalab needs Node.js 20.19, 22.12 or newer; this is ${process.versions.node}. Get it from https://nodejs.org.`,
  );
}

export async function installPackages() {
  requireNode();
  const stamp = path.join(root, "node_modules/.numalab-lock");
  await whenChanged([path.join(root, "package-lock.json")], stamp, () =>
    step("Installing npm packages", () => npm(["ci", "--include=dev", ...AS_IF_ALONE])),
  );
}

/** Programs of engine/wasm/src/bin that compile together. The first screen's size counts for more than its speed. */
const STARTER = {
  programs: ["starter"],
  profile: "wasm",
  options: ["--config", 'profile.wasm.opt-level="s"'],
};
const larger = (profile) => ({ programs: ["labs", "scripts"], profile, options: [] });

/** The builds of the browser's engine. The app falls back on `scripts`, which holds everything. */
const ENGINES = {
  quick: [{ programs: ["scripts"], profile: "quick", options: [] }],
  shipped: [larger("wasm"), STARTER],
  // For the tests of the first screen, which need no more than that the larger two exist.
  starter: [larger("quick"), STARTER],
};

export async function buildWasm(engine = "quick") {
  // First, since it may have to install the toolchain.
  const build = await wasmCargo();
  const compile = async () => {
    for (const { programs, profile, options } of ENGINES[engine]) {
      const wanted = ["--profile", profile, ...programs.flatMap((name) => ["--bin", name]), ...options];
      await build(["build", "--locked", "-p", "numalab-wasm", "--target", WASM_TARGET, ...wanted]);
    }
  };
  // A folder of its own, and so a lock of its own, lets the bindings tool compile alongside the engine.
  const toolDir = path.join(targetDir, "bindgen");
  const bindgen = ["--locked", "-p", "numalab-bindgen", "--target-dir", toolDir];
  await all([
    step(`Compiling the ${engine} engine to WebAssembly`, compile),
    cargo(["build", "--quiet", ...bindgen]),
  ]);
  const modules = ENGINES[engine].flatMap(({ programs, profile }) =>
    programs.map((name) => path.join(targetDir, WASM_TARGET, profile, `${name}.wasm`)),
  );
  const generator = path.join(root, "engine/bindgen/src/main.rs");
  await whenChanged([...modules, generator], path.join(wasmDir, ".source"), () =>
    step("Generating the bindings", () => {
      // The other build's programs would be bundled too, and be out of date.
      fs.rmSync(wasmDir, { recursive: true, force: true });
      return cargo(["run", "--quiet", ...bindgen, "--", wasmDir, ...modules]);
    }),
  );
}

/** `packages` are built beside the generator, with the features that they all ask for together. */
export function generateTypes(packages = []) {
  return step("Generating TypeScript types from Rust", async () => {
    fs.rmSync(typesDir, { recursive: true, force: true });
    await cargo([
      "build",
      "--locked",
      ...["numalab-typescript", ...packages].flatMap((name) => ["-p", name]),
    ]);
    await run(path.join(targetDir, "debug", "numalab-typescript"), [typesDir]);
    const exports = fs
      .readdirSync(typesDir)
      .filter((name) => name.endsWith(".ts"))
      .sort()
      .map((name) => `export type * from "./${name.slice(0, -3)}";\n`);
    fs.writeFileSync(path.join(typesDir, "index.ts"), exports.join(""));
  });
}

export function buildNative(profile = "release") {
  return step("Compiling the command line", () => cargo(["build", "--locked", "--profile", profile]));
}

/** The npm packages and the engine: all that Vite needs. */
export function prepareApp(engine = "quick") {
  requireNode();
  return all([installPackages(), buildWasm(engine)]);
}

/** With the three engines that users download, which take several times as long to compile. */
export const prepareShippedApp = () => prepareApp("shipped");

function filesIn(folder) {
  const names = fs.readdirSync(path.join(root, folder), { recursive: true }).sort();
  return names
    .map((name) => path.join(root, folder, name))
    .filter((file) => isFile(file) && !file.startsWith(typesDir));
}

/** Only after a change, since the binaries that embed `dist/` are compiled again whenever it is written. */
export function bundleApp() {
  const stamp = path.join(root, "node_modules/.numalab-dist");
  if (!isFile(path.join(root, "dist/index.html"))) fs.rmSync(stamp, { force: true });
  const settings = ["package-lock.json", "package.json", "Cargo.lock", "vite.config.ts"].map((name) =>
    path.join(root, name),
  );
  return whenChanged([...["app", "public", "scenarios"].flatMap(filesIn), ...settings], stamp, () =>
    step("Bundling the app into dist/", async () => {
      await tool("vite/bin/vite.js", ["build", "--logLevel", "warn"]);
      await writeNotices("Cargo.toml", path.join(root, "dist/licences-rust.txt"));
    }),
  );
}

/** Waits for every job even if one fails, so that its message is the last thing on the terminal. */
async function all(jobs) {
  const failed = (await Promise.allSettled(jobs)).find((result) => result.status === "rejected");
  if (failed) throw failed.reason;
}
