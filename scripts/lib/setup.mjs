// Everything that must exist before the app runs. Each step skips what is up to date.

import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { writeNotices } from "./notices.mjs";
import { isFile, npm, root, Stop, step, tool } from "./run.mjs";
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

/**
 * The builds of the browser's engine. Each step names programs of engine/wasm/src/bin, with Cargo's options for them.
 * The app falls back on `scripts`, which holds everything, when a smaller program was not built.
 */
const ENGINES = {
  quick: { profile: "quick", steps: [{ programs: ["scripts"], options: [] }] },
  shipped: {
    profile: "wasm",
    steps: [
      { programs: ["labs", "scripts"], options: [] },
      // The first screen's download counts for more than its speed.
      { programs: ["starter"], options: ["--config", 'profile.wasm.opt-level="s"'] },
    ],
  },
};

/** Leaves the app's engine as it is. */
export async function compileWasm(engine) {
  const [build, { profile, steps }] = [await wasmCargo(), ENGINES[engine]];
  const compile = ["build", "--locked", "-p", "numalab-wasm", "--profile", profile, "--target", WASM_TARGET];
  await step(`Compiling the ${engine} engine to WebAssembly`, async () => {
    for (const { programs, options } of steps) {
      await build([...compile, ...programs.flatMap((name) => ["--bin", name]), ...options]);
    }
  });
}

export async function buildWasm(engine = "quick") {
  const { profile, steps } = ENGINES[engine];
  // First, since it may have to install the toolchain.
  await wasmCargo();
  // A folder of its own, and so a lock of its own, lets the bindings tool compile alongside the engine.
  const toolDir = path.join(targetDir, "bindgen");
  const bindgen = ["--locked", "-p", "numalab-bindgen", "--target-dir", toolDir];
  await all([compileWasm(engine), cargo(["build", "--quiet", ...bindgen])]);
  const modules = steps.flatMap(({ programs }) =>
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

export function generateTypes() {
  return step("Generating TypeScript types from Rust", async () => {
    fs.rmSync(typesDir, { recursive: true, force: true });
    await cargo(["run", "--locked", "-p", "numalab-typescript", "--", typesDir]);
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
export function prepareApp() {
  requireNode();
  return all([installPackages(), buildWasm("quick")]);
}

/** The same with the three engines that users download, which take several times as long to compile. */
export function prepareShippedApp() {
  requireNode();
  return all([installPackages(), buildWasm("shipped")]);
}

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
