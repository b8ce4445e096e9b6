// What the commands write: whole or not at all, as private as its source, and never over the user's file.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  watch,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { binary, numalab, numalabJson, root, scratchFolder } from "../corpus/support.mjs";

const faults = numalabJson("doctor").sources.find(({ id }) => id === "faults");
const canRecord = { skip: !faults.available && faults.detail };

/** A folder that holds a trace with this mode. */
function folderWithTrace(mode) {
  const folder = scratchFolder();
  const file = (name) => path.join(folder, name);
  copyFileSync(path.join(root, "public/samples/database.perf.data.gz"), file("trace.gz"));
  chmodSync(file("trace.gz"), mode);
  return { folder, file, trace: file("trace.gz") };
}

test("an output is as readable as its input, and no more", () => {
  process.umask(0o022);
  for (const mode of [0o600, 0o644]) {
    const { file, trace } = folderWithTrace(mode);
    for (const args of [
      ["convert", trace, file("a.numalab")],
      ["convert", trace, file("a.csv")],
      ["convert", trace, file("a.parquet")],
      ["replay", trace, "--policy", "interleave", "--pages-csv", file("pages.csv")],
      ["explore", trace, "--report", file("report.html")],
    ]) {
      const { status, stderr } = numalab(...args);
      assert.equal(status, 0, stderr);
      assert.equal(statSync(args.at(-1)).mode & 0o777, mode, args.join(" "));
    }
  }
});

test("convert replaces a file only when told to, and never its input", () => {
  const { file, trace } = folderWithTrace(0o644);
  writeFileSync(file("b.csv"), "mine");
  const refused = numalab("convert", trace, file("b.csv"));
  assert.deepEqual([refused.status, readFileSync(file("b.csv"), "utf8")], [2, "mine"]);
  assert.match(refused.stderr, /exists already.*--force/s);
  assert.equal(numalab("convert", trace, file("b.csv"), "--force").status, 0);
  assert.equal(numalab("convert", file("b.csv"), file("b.csv"), "--force").status, 2);
  assert.equal(numalabJson("inspect", file("b.csv")).samples, numalabJson("inspect", trace).samples);
});

test("Ctrl+C in the middle of a file leaves the earlier one, and no part", async () => {
  const { folder, file } = folderWithTrace(0o644);
  const rows = Array.from(
    { length: 500_000 },
    (_, row) => `${row},1,0,0x${(4096 * row + 64).toString(16)},R\n`,
  );
  writeFileSync(file("large.csv"), `time_ns,thread,cpu,address,op\n${rows.join("")}`);
  writeFileSync(file("out.csv"), "mine");
  const child = spawn(binary, ["convert", file("large.csv"), file("out.csv"), "--force"], {
    stdio: "ignore",
  });
  const watcher = watch(folder, (event) => event === "change" && child.kill("SIGINT"));
  const [, signal] = await once(child, "exit");
  watcher.close();
  assert.equal(signal, "SIGINT");
  assert.deepEqual(readdirSync(folder).sort(), ["large.csv", "out.csv", "trace.gz"]);
  assert.equal(readFileSync(file("out.csv"), "utf8"), "mine");
});

test("a closed standard error is no panic", async () => {
  const { trace } = folderWithTrace(0o644);
  for (const [args, expected] of [
    [["explore", trace], 0],
    [["explore", "no-such-file"], 2],
  ]) {
    const child = spawn(binary, args, { stdio: ["ignore", "ignore", "pipe"] });
    child.stderr.destroy();
    assert.deepEqual(await once(child, "exit"), [expected, null]);
  }
});

test("record keeps the previous file, unless its command cannot start", canRecord, () => {
  const file = path.join(scratchFolder(), "perf.data");
  writeFileSync(file, "earlier");
  assert.equal(numalab("record", "-o", file, "--", "no-such-program").status, 2);
  assert.deepEqual([readFileSync(file, "utf8"), existsSync(`${file}.old`)], ["earlier", false]);
  assert.equal(numalab("record", "-o", file, "--", "true").status, 0);
  assert.equal(readFileSync(`${file}.old`, "utf8"), "earlier");
  assert.equal(statSync(file).mode & 0o777, 0o600);
});

test("record fails as its command does, and keeps its JSON apart", canRecord, () => {
  const file = path.join(scratchFolder(), "perf.data");
  const args = ["record", "--json", "-o", file, "--", "sh", "-c", "echo chatter; exit 7"];
  const { status, stdout, stderr } = spawnSync(binary, args, { encoding: "utf8" });
  assert.deepEqual([status, JSON.parse(stdout).file], [7, file]);
  assert.match(stderr, /chatter/);
});
