// Binaries and perf's maps, opened in the browser beside an ordinary perf.data.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { root, scratchFolder } from "../corpus/support.mjs";
import { openPage, serve } from "./support.mjs";

const folder = scratchFolder();
const tool = (command, ...args) => execFileSync(command, args, { cwd: folder, stdio: "pipe" });
const source = path.join(root, "tests/live/generating.c");
tool("gcc", "-O1", "-g", "-Wl,--build-id", source, "-o", "app");
tool("gcc", "-O2", "-g", "-Wl,--build-id", source, "-o", "rebuilt");
tool(..."perf record -q -N -e minor-faults:u -c 1 -d --sample-cpu -o perf.data -- ./app".split(" "));
const map = readdirSync(folder).find((name) => name.endsWith(".map"));

async function openApp(context) {
  const { page, button, crashes } = await openPage(context, (await serve(context)).url);
  const table = page.getByRole("region", { name: "Busiest data and code", exact: true });
  return {
    button,
    crashes,
    open: (...names) =>
      page
        .locator(".masthead input[type=file]")
        .setInputFiles(names.map((name) => path.resolve(folder, name))),
    says: (text) => page.getByRole("status").getByText(text).waitFor(),
    row: (name) => table.getByRole("row", { name }).first(),
    lines: page.getByRole("region", { name: "Source code", exact: true }),
  };
}

test("another build is refused, and the right one and the map name the code", async (context) => {
  const { open, says, row, button, crashes } = await openApp(context);
  await open("perf.data");
  await button("Code").click();
  await row(/^app\+0x/).waitFor();

  await open("rebuilt");
  await says(/rebuilt: It is not used, because its build id matches no binary in the trace/);
  await row(/^app\+0x/).waitFor();
  assert.equal(await row(/generating\.c|generated_fill/).count(), 0);

  await open("app");
  await row(/^generating\.c:10\b/).waitFor();
  await open(map);
  await row(/^generated_fill/).waitFor();
  assert.deepEqual(crashes, []);
});

test("a trace, its binary, its map and its source open in one go", async (context) => {
  const { open, row, button, lines, crashes } = await openApp(context);
  await open(source, map, "app", "perf.data");
  await lines.getByText("data[i] = 1").waitFor();
  await button("Code").click();
  await row(/^generating\.c:10\b/).waitFor();
  await row(/^generated_fill/).waitFor();
  assert.deepEqual(crashes, []);
});
