// The packaged app under Xvfb, as an ordinary user, through tauri-driver and plain WebDriver calls.

import { execFileSync, spawn } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { menuOf } from "../../scripts/lib/pages.mjs";
import { root, scratchFolder } from "../corpus/support.mjs";
import { freePort, until } from "../live/support.mjs";

const NOBODY = 65534;
/** The window may sample only the processes of its own user. */
export const asWindowUser = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
const shots = path.join(root, "test-results", "desktop");

/** The .deb's files, where any user may run them. */
export function unpack(profile = "debug") {
  const [folder, bundles] = [scratchFolder(), path.join(root, "src-tauri/target", profile, "bundle/deb")];
  chmodSync(folder, 0o755);
  execFileSync("dpkg-deb", [
    "-x",
    path.join(
      bundles,
      readdirSync(bundles).find((name) => name.endsWith(".deb")),
    ),
    folder,
  ]);
  copyFileSync(path.join(root, "src-tauri/target/tools/bin/tauri-driver"), path.join(folder, "tauri-driver"));
  mkdirSync(path.join(folder, "home"));
  chmodSync(path.join(folder, "home"), 0o777);
  return folder;
}

export async function openWindow(context, folder, args = []) {
  const [port, nativePort, home] = [await freePort(), await freePort(), path.join(folder, "home")];
  const command = [
    "-a",
    "-s",
    "-screen 0 1366x820x24",
    path.join(folder, "tauri-driver"),
    "--port",
    port,
    "--native-port",
    nativePort,
  ];
  const env = { PATH: "/usr/bin:/bin", HOME: home, NO_AT_BRIDGE: "1" };
  const driver = spawn("xvfb-run", command.map(String), {
    cwd: home,
    env,
    detached: true,
    stdio: "ignore",
    ...asWindowUser,
  });
  const call = async (method, route, body) => {
    const { value } = await (
      await fetch(`http://127.0.0.1:${port}${route}`, { method, body: body && JSON.stringify(body) })
    ).json();
    if (value?.error) throw new Error(`${value.error}: ${value.message}`);
    return value;
  };
  context.after(() => process.kill(-driver.pid, "SIGTERM"));
  await until("tauri-driver", () => call("GET", "/status"));
  const options = { application: path.join(folder, "usr/bin/numalab-desktop"), args };
  const { sessionId } = await call("POST", "/session", {
    capabilities: { alwaysMatch: { "tauri:options": options } },
  });
  const session = (method, route, body) => call(method, `/session/${sessionId}${route}`, body);
  const find = async (value) =>
    Object.values(await session("POST", "/element", { using: "xpath", value }))[0];
  const run = (script) => session("POST", "/execute/sync", { script, args: [] });
  const shoot = async (name) => {
    mkdirSync(shots, { recursive: true });
    writeFileSync(
      path.join(shots, `${name}.png`),
      Buffer.from(await session("GET", "/screenshot"), "base64"),
    );
  };
  const patiently = (what, attempt) =>
    until(what, attempt, 120).catch((error) => shoot("failure").then(() => Promise.reject(error)));
  const click = (label, within = "") =>
    patiently(label, async () => {
      await session(
        "POST",
        `/element/${await find(`${within}//button[starts-with(normalize-space(), "${label}")][not(@disabled)]`)}/click`,
        {},
      );
      return true;
    });
  return {
    run,
    shoot,
    sees: (pattern) =>
      patiently(pattern, async () => (await run("return document.body.innerText")).match(pattern)),
    click,
    visit: async (name) => {
      await click(menuOf(name), "//nav");
      await click(name, "//nav");
    },
    hasTraffic: () =>
      patiently("traffic on a link", () =>
        run(`const canvas = document.querySelector("canvas.traffic");
          return canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);`),
      ),
    type: async (name, text) =>
      session("POST", `/element/${await patiently(name, () => find(`//input[@name="${name}"]`))}/value`, {
        text,
      }),
    framesPerSecond: () =>
      session("POST", "/execute/async", {
        script: `const [done] = arguments, end = performance.now() + 3000; let frames = 0;
          (function count() { frames++; performance.now() < end ? requestAnimationFrame(count) : done(frames / 3); })();`,
        args: [],
      }),
  };
}
