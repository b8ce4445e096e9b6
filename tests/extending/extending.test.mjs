// Follows docs/extending.md in a clone: its files, its lines and its commands, as they stand there.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { root } from "../corpus/support.mjs";
import { clone, inFolder } from "../package/support.mjs";

const guide = readFileSync(path.join(root, "docs/extending.md"), "utf8");
const FILES = /Save this as `([^`]+)`:\s+```\w+\n(.+?)```/gs;
const LINES = /In `([^`]+)`, add `([^`]+)` after `([^`]+)`/g;

const folder = clone();
const run = inFolder(folder);
const numalab = (...args) =>
  JSON.parse(run(path.join(root, "target/package/debug/numalab"), ...args, "--json"));

/** Gives the files that the section adds, and those that it edits. */
function follow(heading) {
  const section = guide.split("\n## ").find((text) => text.startsWith(heading));
  const added = [...section.matchAll(FILES)].map(([, file, source]) => {
    mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    writeFileSync(path.join(folder, file), source);
    return file;
  });
  const edited = [...section.matchAll(LINES)].map(([, file, line, before]) => {
    const source = readFileSync(path.join(folder, file), "utf8");
    assert.ok(source.includes(before), `${file} has no ${before}`);
    writeFileSync(path.join(folder, file), source.replace(before, `${before}\n    ${line}`));
    return file;
  });
  return { added, edited };
}

const [policy, reader, lab] = ["A placement policy", "A reader", "A lab"].map(follow);

before(() => run("cargo", "build", "--quiet", "-p", "numalab-cli", "-p", "numalab-typescript"));

test("a lab edits four files, none of them in another lab", () => {
  const changed = run("git", "diff", "--name-only").trim().split("\n");
  assert.deepEqual(
    changed.filter((file) => ![...policy.edited, ...reader.edited].includes(file)),
    ["Cargo.lock", "app/src/labs/index.ts", "engine/session/Cargo.toml", "engine/session/src/labs.rs"],
  );
  assert.ok(lab.added.every((file) => file.includes("/copying/")));
});

test("the lab runs, with its event", () => {
  const { variants, headline } = numalab("run", "copy");
  // 10 GB at 2 GB/s; and 2 GB in the first second, then 8 GB at 4 GB/s.
  assert.deepEqual(
    variants.map(({ metrics }) => metrics.runtime_s),
    [5, 3],
  );
  assert.equal(headline, "sped-up is 1.7× as fast.");
});

test("the lab's page has the types of its own data", () => {
  symlinkSync(path.join(root, "node_modules"), path.join(folder, "node_modules"));
  const script =
    'const { generateTypes } = await import("./scripts/lib/setup.mjs"); await generateTypes(["numalab-cli"]);';
  run(process.execPath, "--input-type=module", "--eval", script);
  run(process.execPath, "node_modules/typescript/bin/tsc");
});

test("a policy and a reader each take one file and one line", () => {
  for (const { added, edited } of [policy, reader]) assert.deepEqual([added.length, edited.length], [1, 1]);
  const trace = path.join(root, "public/samples/kmeans.csv");
  const metrics = (policy) => numalab("replay", trace, "--policy", policy).variants[0].metrics;
  assert.ok(metrics("stripes").controller_imbalance_pct < metrics("bind:0").controller_imbalance_pct / 2);
  assert.ok(numalab("explore", trace).verdict.predictions.some((row) => row.policy === "stripes"));
  assert.match(JSON.stringify(numalab("list")), /"stripe_pages"/);

  writeFileSync(path.join(folder, "calls.txt"), "peek(0x1000)\npoke(0x2000)\npeek(0x1008)\npeek(0x3000)\n");
  assert.equal(numalab("inspect", "calls.txt").format, "peek-poke");
  const { faults, write_backs } = numalab("page", "calls.txt", "--policy", "lru", "--frames", "2").variants[0]
    .metrics;
  assert.deepEqual([faults, write_backs], [3, 1]);
});
