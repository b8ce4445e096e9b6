// The verdict on each recording of the corpus's `advice` folder. `tables.test.mjs` has its tables.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { corpus, numalab, numalabJson, scratchFolder } from "./support.mjs";

const advice = (name) => path.join(corpus, "advice", name);
const withMachines = (files) => files.flatMap((file) => ["--machine", advice(file)]);

/** The explorer's, which `replay` must share. */
function verdictOf(name, ...machines) {
  const args = [advice(`${name}.numalab`), ...withMachines(machines)];
  const [explored, replayed] = ["explore", "replay"].map((command) => numalabJson(command, ...args).verdict);
  assert.deepEqual([replayed.text, replayed.actions], [explored.text, explored.actions]);
  return explored;
}

const moves = ({ actions }) => actions.map(({ pids, kind, policy }) => [pids, kind, policy]).sort();
const everyCommand = ({ actions, predictions, commands }) =>
  [...actions, ...predictions]
    .flatMap(({ recipes }) => recipes.flatMap(({ setup, apply }) => [setup, ...apply]))
    .concat(commands)
    .join("\n");

test("threads and memory on different nodes are brought together", () => {
  const verdict = verdictOf("wrong-node");
  assert.deepEqual(moves(verdict), [[[4100], "move_memory", "preferred:0"]]);
  assert.deepEqual(verdict.commands, ["numactl --cpunodebind=0 --preferred=0 -- ./job"]);
  assert.equal(verdict.confirm, "numalab try --policy first-touch --policy confine:0 -- ./job");
});

test("another host's listing is refused", () => {
  for (const command of ["explore", "replay"]) {
    const args = [advice("wrong-node.numalab"), ...withMachines(["other-host.numactl.txt"])];
    const { status, stdout, stderr } = numalab(command, ...args);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, /not the host that the trace was recorded on/);
  }
});

for (const machines of [[], ["full-node.numactl.txt", "job.numastat.txt"]]) {
  test(`nothing sends memory to a full node, with ${machines.length} listings`, () => {
    const verdict = verdictOf("wrong-node-full", ...machines);
    assert.deepEqual(moves(verdict), [[[4100], "move_threads", "confine:1"]]);
    assert.match(verdict.text, /OOM killer/);
    assert.doesNotMatch(
      everyCommand(verdict),
      /migratepages \S+ 1 0|(preferred|membind|NUMAMask)=0|interleave/,
    );
  });
}

test("a bystander is left out of every command", () => {
  const verdict = verdictOf("bystander");
  assert.deepEqual(moves(verdict), [[[4100], "move_memory", "preferred:0"]]);
  assert.doesNotMatch(everyCommand(verdict), /5100/);
});

test("two processes on each other's nodes get a move each", () => {
  const verdict = verdictOf("swapped");
  assert.deepEqual(moves(verdict), [
    [[4100], "move_memory", "preferred:0"],
    [[5100], "move_memory", "preferred:1"],
  ]);
  for (const { gain } of verdict.actions) assert.ok(Math.abs(gain.pct - 35) < 2, `${gain.pct}`);
  assert.doesNotMatch(
    JSON.stringify(numalabJson("explore", advice("swapped.numalab")).overview.findings),
    /shared/,
  );
});

test("an idle process is left, with how little there is to gain", () => {
  const { outcome, text, actions } = verdictOf("idle-small");
  assert.deepEqual([outcome, actions], ["leave", []]);
  assert.match(text, /about 1[12](\.\d)? ms in each minute/);
});

test("a program with a policy is not given AutoNUMA", () => {
  const verdict = verdictOf("big-on-numactl");
  assert.deepEqual(moves(verdict), [[[4100], "move_threads", "confine:1"]]);
  assert.doesNotMatch(everyCommand(verdict), /numa_balancing/);
});

test("a program that is larger than a node is told so, and needs no new recording", () => {
  const { outcome, commands } = verdictOf("big-one-socket");
  assert.deepEqual([outcome, commands], ["does_not_fit", []]);
});

for (const name of ["wrong-node", "bystander", "swapped"]) {
  test(`stripped, ${name} gets the same moves, and no command for a renumbered process`, () => {
    const stripped = path.join(scratchFolder(), "stripped.numalab");
    numalabJson("convert", advice(`${name}.numalab`), stripped, "--strip");
    const [ours, theirs] = [stripped, advice(`${name}.numalab`)].map(
      (file) => numalabJson("explore", file).verdict,
    );
    const policies = ({ actions }) => actions.map(({ policy }) => policy).sort();
    assert.deepEqual(policies(ours), policies(theirs));
    assert.doesNotMatch(everyCommand(ours), /taskset|migratepages|\/proc\/\d|ps -o/);
  });
}

test("a move of unknown size asks for the size, and not for a restart or AutoNUMA", () => {
  const [table, plain] = ["table.csv", "plain.csv"].map((name) => path.join(scratchFolder(), name));
  numalabJson("convert", advice("swapped.numalab"), table);
  // Without the later columns, the mappings and their sizes are lost.
  writeFileSync(plain, readFileSync(table, "utf8").replace(/^((?:[^,\n]*,){7}[^,\n]*).*$/gm, "$1"));
  const listing = `${plain}.txt`;
  writeFileSync(
    listing,
    readFileSync(advice("full-node.numactl.txt"), "utf8").replace("free: 1024 MB", "free: 99000 MB"),
  );
  const { outcome, commands } = numalabJson("explore", plain, "--machine", listing).verdict;
  assert.equal(outcome, "cannot_tell");
  assert.match(commands[0], /^sudo numastat -p [45]100 /);
});

test("AutoNUMA is not advised where the pages would have no room", () => {
  const listing = path.join(scratchFolder(), "machine.txt");
  writeFileSync(
    listing,
    readFileSync(advice("full-node.numactl.txt"), "utf8").replace("free: 1024 MB", "free: 0 MB"),
  );
  const { verdict } = numalabJson("explore", advice("bystander.numalab"), "--machine", listing);
  assert.equal(verdict.outcome, "does_not_fit");
  assert.doesNotMatch(everyCommand(verdict), /numa_balancing/);
});
