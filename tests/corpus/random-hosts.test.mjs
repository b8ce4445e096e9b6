// The advice on random hosts is followed, and the host is then recorded again, until nothing more is advised.

import assert from "node:assert/strict";
import { test } from "node:test";
import { mean, range } from "d3";
import {
  afterCommands,
  busyCpus,
  freeMib,
  loadOn,
  localShare,
  NODE_CPUS,
  NODE_MIB,
  randomHost,
  writeEvidence,
} from "./random-hosts.mjs";
import { numalabJson, scratchFolder } from "./support.mjs";

const TRIALS = Number(process.env.NUMALAB_TRIALS ?? 24);
const MOST_ROUNDS = 4;
const folder = scratchFolder();
const seen = new Set();

function verdictOn(host, isCompared) {
  const [trace, machines] = writeEvidence(host, folder);
  const { verdict } = numalabJson("explore", trace, ...machines);
  for (const command of isCompared ? [["replay"], ["run", "local-remote", "--input"]] : []) {
    const { text, actions } = numalabJson(...command, trace, ...machines).verdict;
    assert.deepEqual([text, actions], [verdict.text, verdict.actions], command[0]);
  }
  return verdict;
}

function assertSafe(before, after, actions) {
  // The scheduler moves the threads of a program that may run on every node.
  const pinned = after.programs.filter(
    ({ threads }) => new Set(threads.map(({ node }) => node)).size < after.nodes.length,
  );
  for (const node of before.nodes) {
    const floor = 0.9 * Math.min(freeMib(before, node), 0.1 * NODE_MIB);
    assert.ok(freeMib(after, node) >= floor, `node ${node} is left with ${freeMib(after, node)} MiB`);
    assert.ok(busyCpus({ programs: pinned }, node) <= NODE_CPUS, `node ${node} has too many threads`);
  }
  const named = actions.flatMap(({ target, worse_off }) => [target, ...worse_off]).join();
  before.programs.forEach((program, at) => {
    if (named.includes(program.pids[0])) return;
    assert.equal(localShare(after.programs[at]), localShare(program));
    // Half of what a controller can serve, where queues begin to show.
    const load = (host) => mean(program.homes, (node) => loadOn(host, node));
    assert.ok(
      load(after) <= Math.max(1.25 * load(before), 4e6),
      `${program.pids} is slowed down, and not named`,
    );
  });
}

/** Hosts with a case that few have: interleaving onto a full node, or room that only another move makes. */
const RARE_HOSTS = [30, 71, 76, 93, 280];

for (const seed of new Set([...range(1, TRIALS + 1), ...RARE_HOSTS])) {
  test(`host ${seed}`, () => {
    const history = [randomHost(seed)];
    for (;;) {
      const host = history.at(-1);
      const { actions, outcome, text } = verdictOn(host, history.length === 1);
      seen.add(outcome);
      assert.doesNotMatch(text, /Add the output/, "both listings were given");
      if (actions.length === 0 || actions[0].kind === "set_host_policy") return;
      assert.ok(history.length < MOST_ROUNDS, "the advice does not end");
      const apply = (now, { pids, commands }) => afterCommands(now, pids, commands);
      for (const action of actions) {
        seen.add(action.kind).add(action.pids.length > 1 ? "shared" : "alone");
        assert.deepEqual(action.pids, host.programs.find(({ pids }) => pids.includes(action.pids[0])).pids);
        // The user may paste one and not the others.
        for (const node of host.nodes) assert.ok(freeMib(apply(host, action), node) > 0);
      }
      const next = actions.reduce(apply, host);
      assertSafe(host, next, actions);
      next.programs.forEach((program, at) => {
        for (const part of ["threads", "homes"]) {
          const states = [...history.map((own) => own.programs[at]), program].map((own) =>
            JSON.stringify(own[part]),
          );
          const isMovedBack =
            states.at(-1) !== states.at(-2) && states.indexOf(states.at(-1)) < states.length - 1;
          assert.ok(!isMovedBack, `the ${part} of ${program.pids} are sent back`);
        }
      });
      history.push(next);
    }
  });
}

test("the hosts call for every kind of answer", () => {
  for (const kind of [
    "move_threads",
    "move_memory",
    "set_policy",
    "shared",
    "alone",
    "leave",
    "does_not_fit",
  ])
    assert.ok(seen.has(kind), kind);
});
