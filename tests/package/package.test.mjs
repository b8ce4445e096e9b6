// Each way to install numalab, tried outside the checkout on its main job. Linux only.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { installDriver } from "../../scripts/lib/desktop.mjs";
import { goTo } from "../../scripts/lib/pages.mjs";
import { root, scratchFolder } from "../corpus/support.mjs";
import { openWindow, unpack } from "../desktop/driver.mjs";
import { inCheckout, inFolder, openServed } from "./support.mjs";

const repository = pathToFileURL(root).href;
const WINNER = /Carrefour is [\d.]+× as fast/;

async function installsAndServes(context, source) {
  const [folder, onlyNode] = [scratchFolder(), scratchFolder()];
  writeFileSync(path.join(folder, "package.json"), "{}");
  inFolder(folder)("npm", "install", source);
  symlinkSync(process.execPath, path.join(onlyNode, "node"));
  const command = path.join(folder, "node_modules/.bin/numalab-app");
  const { page, crashes } = await openServed(context, command, ["--port", "0"], {
    env: { PATH: onlyNode },
  });
  await page.getByRole("heading", { name: WINNER }).waitFor();
  await goTo(page, "Trace explorer");
  await page
    .getByRole("button", { name: /database/i })
    .first()
    .click();
  await page.getByRole("complementary", { name: "Findings" }).waitFor();
  assert.deepEqual(crashes, []);
  assert.equal(spawnSync(command, ["--port", "many"]).status, 2);
}

function runsAndAdvises(binary) {
  const run = inFolder(scratchFolder());
  assert.match(run(binary, "run", "streamcluster"), WINNER);
  const trace = path.join(root, "public/samples/database.perf.data.gz");
  assert.match(JSON.parse(run(binary, "replay", trace, "--json")).verdict.commands.join(), /numactl/);
}

test("the tarball from npm pack serves the app without Rust", async (context) => {
  const folder = scratchFolder();
  const name = inCheckout("npm", "pack", "--pack-destination", folder).trim().split("\n").at(-1);
  await installsAndServes(context, path.join(folder, name));
});

test("npm installs it from git", (context) => installsAndServes(context, `git+${repository}`));

test("cargo installs it from git, and serve says how to get the app", async (context) => {
  const folder = scratchFolder();
  inFolder(folder)("cargo", "install", "--locked", "--root", ".", "--git", repository, "numalab-cli");
  const binary = path.join(folder, "bin/numalab");
  runsAndAdvises(binary);
  const { page } = await openServed(context, binary, ["serve", "--json", "--port", "0"]);
  await page.getByText("npm run build").waitFor();
});

test("the static binary needs no library, and has the app", async (context) => {
  const binary = inCheckout("npm", "run", "--silent", "static").trim().split("\n").at(-1);
  assert.doesNotMatch(inCheckout("readelf", "--dynamic", "--segments", binary), /NEEDED|INTERP/);
  runsAndAdvises(binary);
  const { page } = await openServed(context, binary, ["serve", "--json", "--port", "0"], {
    cwd: "/",
    env: {},
  });
  await page
    .getByText(/nodes?, \d+ CPUs?/)
    .first()
    .waitFor();
});

test("the .deb has the window, the command line, completions and licences", async (context) => {
  inCheckout("npm", "run", "desktop:deb");
  await installDriver();
  const folder = unpack("release");
  runsAndAdvises(path.join(folder, "usr/bin/numalab"));
  assert.match(
    readFileSync(path.join(folder, "usr/share/bash-completion/completions/numalab"), "utf8"),
    /replay/,
  );
  assert.deepEqual(readdirSync(path.join(folder, "usr/share/doc/numalab")).sort(), [
    "copyright",
    "licences.txt",
  ]);
  const { sees, visit, framesPerSecond } = await openWindow(context, folder);
  await sees(/nodes?, \d+ CPUs?/);
  await visit("Page placement");
  await sees(WINNER);
  context.diagnostic(`${(await framesPerSecond()).toFixed(0)} frames a second`);
});
