// Finds a Rust toolchain that can build for WebAssembly.

import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { output, root, run, Stop, step, which, windows } from "./run.mjs";

export const WASM_TARGET = "wasm32-unknown-unknown";
export const targetDir = path.resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
const binaryOf = (profile) => path.join(targetDir, profile, windows ? "numalab.exe" : "numalab");
/** What users get, and the benchmarks time. */
export const nativeBinary = binaryOf("release");
/** What every test runs. It checks for overflow, and compiles sooner. */
export const checkedBinary = binaryOf("checked");

const CONDA_RUST = "1.96.0";
const condaDir = path.join(targetDir, `conda-rust-${CONDA_RUST}`);

export function requireCargo() {
  if (!which("cargo")) {
    const install = windows
      ? "winget install Rustlang.Rustup"
      : "curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh";
    throw new Stop(`numalab needs Rust (https://rustup.rs). Install it, and try again:\n  ${install}`);
  }
  if (!windows && !which("cc")) {
    const install =
      process.platform === "darwin" ? "xcode-select --install" : "sudo apt-get install gcc libc6-dev";
    throw new Stop(`Rust needs a C compiler to link with. Install one, and try again:\n  ${install}`);
  }
}

export function cargo(args) {
  requireCargo();
  return run("cargo", args);
}

/** rustfmt follows no module that a macro declares, and no crate outside the workspace. */
export function rustfmt(args) {
  const inFolder = (folder) =>
    readdirSync(path.join(root, folder), { recursive: true })
      .filter((name) => name.endsWith(".rs"))
      .map((name) => path.join(folder, name));
  const registered = ["readers/src", "labs/placement/src/policies", "labs/paging/src/replacement"];
  const others = ["engine/fuzz/readers.rs", "src-tauri/src/main.rs", "scripts/bench/pagerank.rs"];
  const files = [
    ...registered.flatMap((folder) => inFolder(`engine/${folder}`)),
    ...inFolder("docs"),
    ...others,
  ];
  return cargo(["fmt", "--all", ...args, "--", ...files]);
}

async function hasWasmTarget() {
  return existsSync((await output("rustc", ["--print", "target-libdir", "--target", WASM_TARGET])).trim());
}

function succeeds(promise) {
  return promise.then(
    () => true,
    () => false,
  );
}

async function addWithRustup() {
  if (!which("rustup")) return false;
  return succeeds(
    step("Adding Rust's WebAssembly target", () => run("rustup", ["target", "add", WASM_TARGET])),
  );
}

function hasCondaRust() {
  return ["lib", "Library/lib"].some((lib) => existsSync(path.join(condaDir, lib, "rustlib", WASM_TARGET)));
}

function installCondaRust() {
  const packages = [`rust=${CONDA_RUST}`, `rust-std-${WASM_TARGET}=${CONDA_RUST}`];
  return succeeds(
    step("Installing Rust with the WebAssembly target from conda-forge", () =>
      run("micromamba", ["create", "-y", "-p", condaDir, "-c", "conda-forge", ...packages]),
    ),
  );
}

/** A function that runs a cargo which has the WebAssembly target. */
export async function wasmCargo() {
  requireCargo();
  if (await hasWasmTarget()) return cargo;
  const condaCargo = (args) => run("micromamba", ["run", "-p", condaDir, "cargo", ...args]);
  const micromamba = which("micromamba");
  if (micromamba && hasCondaRust()) return condaCargo;
  if ((await addWithRustup()) && (await hasWasmTarget())) return cargo;
  if (micromamba && (await installCondaRust())) return condaCargo;
  throw new Stop(
    `Rust's ${WASM_TARGET} target is missing and could not be added. Do one of these and try again:\n` +
      `  - run \`rustup target add ${WASM_TARGET}\`\n` +
      "  - install your distribution's package of it (on Debian: libstd-rust-dev-wasm32 and lld)\n" +
      "  - install micromamba, and this script will fetch Rust from conda-forge",
  );
}
