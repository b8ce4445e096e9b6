// Building the desktop shell, which has a Cargo workspace of its own.

import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { writeNotices } from "./notices.mjs";
import { isFile, output, root, run, Stop, step, windows } from "./run.mjs";
import { cargo, checkedBinary, nativeBinary, requireCargo } from "./rust.mjs";

const shell = path.join(root, "src-tauri");
// The tests and the .deb look for their files here, wherever the engine's go.
const target = path.join(shell, "target");

export const desktopBinary = path.join(target, "release", `numalab-desktop${windows ? ".exe" : ""}`);

export async function requireWebKit() {
  requireCargo();
  if (process.platform !== "linux") return;
  await output("pkg-config", ["--exists", "webkit2gtk-4.1", "openssl"]).catch(() => {
    throw new Stop(
      "The desktop app needs WebKitGTK. On Debian or Ubuntu: sudo apt-get install libwebkit2gtk-4.1-dev libssl-dev pkg-config",
    );
  });
}

export function buildDesktop(args, env = {}) {
  const cli = path.join(root, "node_modules/@tauri-apps/cli/tauri.js");
  // Tauri refuses any other value of CI, such as 1.
  const CI = String(Boolean(process.env.CI));
  const options = { env: { ...process.env, ...env, CI, CARGO_TARGET_DIR: target } };
  return step("Compiling the desktop app (the first time takes some minutes)", () =>
    run(process.execPath, [cli, "build", ...args, "--", "--locked"], options),
  );
}

/** With the files that tauri.conf.json adds to the .deb. */
export async function bundleDesktop(args, env, binary = nativeBinary) {
  const extras = path.join(target, "extras");
  mkdirSync(extras, { recursive: true });
  await writeNotices("src-tauri/Cargo.toml", path.join(extras, "licences.txt"));
  for (const shell of ["bash", "zsh", "fish"])
    writeFileSync(path.join(extras, shell), await output(binary, ["completions", shell]));
  await buildDesktop(args, env);
}

export async function installDriver() {
  const tools = path.join(target, "tools");
  if (!isFile(path.join(tools, "bin/tauri-driver")))
    await step("Installing tauri-driver", () =>
      cargo(["install", "--quiet", "--debug", "--locked", "--root", tools, "tauri-driver@2.1.0"]),
    );
}

/** Clippy compiles the shell here, since a check of its own would go through GTK's crates again. */
export async function prepareDesktopTest() {
  await requireWebKit();
  await installDriver();
  const config = JSON.stringify({
    bundle: { linux: { deb: { files: { "/usr/bin/numalab": checkedBinary } } } },
  });
  const env = { RUSTC_WORKSPACE_WRAPPER: "clippy-driver", CLIPPY_ARGS: "-Dwarnings__CLIPPY_HACKERY__" };
  await bundleDesktop(["--debug", "--bundles", "deb", "--config", config], env, checkedBinary);
}
