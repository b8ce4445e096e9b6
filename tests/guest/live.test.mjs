// The monitor on a real kernel with four emulated nodes. live-four.sh sets each scene.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { before, describe, test } from "node:test";
import { assertAgrees, numalabJson, scratchFolder } from "../corpus/support.mjs";
import { runInGuest, testMonitor, ticksIn } from "./support.mjs";

const out = scratchFolder();
const text = (name) => readFileSync(path.join(out, name), "utf8");
const ticks = (name) => ticksIn(path.join(out, name));

const ADVICE = {
  bind: [/taskset -apc 3 /, /Its memory policy is `bind:3`/],
  preferred: [/taskset -apc 3 /, /Its memory policy is `prefer:3`/],
  hugetlb: [/migratepages \d+ 1-3 0/, /Its pages stayed where they were first touched/],
  cpuset: [/taskset -apc 3 /, /Its cpuset allows memory only on node 3/],
  "narrow-cpuset": [/echo 0,3 \| sudo tee "\$MEMS"/, /Its cpuset allows memory only on node 3/],
  "balancing-off": [/migratepages \d+ 1-3 0/, /its threads may use only CPU 0\./],
};

describe("the monitor on four nodes", () => {
  before(() => runInGuest("four", ["live-four.sh"], out, ["ps"]));

  testMonitor(out);

  for (const name of ["healthy", "bind", "hugetlb", "balancing-off"]) {
    test(`${name}: diagnose says the same of the live host and of its pasted output`, () => {
      const answers = [
        ...["host", "pid"].map((scope) => JSON.parse(text(`${name}.${scope}.json`))),
        ...["snippet", "session"].map((way) => numalabJson("diagnose", path.join(out, `${name}.${way}.txt`))),
      ];
      const [live, ...others] = answers.map(({ health, machine, findings }) => ({
        health,
        nodes: machine.nodes.map(({ id, cpus }) => [id, cpus]),
        distances: machine.distances,
        alarms: findings
          .filter(({ level }) => level !== "note")
          .map(({ kind, nodes, pids, commands }) => ({ kind, nodes, pids, commands })),
      }));
      assert.deepEqual(
        [live.health, live.alarms.map(({ kind, nodes }) => [kind, nodes])],
        name === "healthy" ? ["healthy", []] : ["problem", [["threads_away_from_memory", [0, 3]]]],
      );
      for (const other of others) assert.deepEqual(other, live);
    });
  }

  test("diagnose examines one unit, and its gate fails where it may not look", () => {
    assert.match(
      JSON.parse(text("unit.json")).verdict,
      /^The threads of the container .* run on a different node/,
    );
    assert.deepEqual([JSON.parse(text("blind.json")).health, text("blind.status")], ["could_not_see", "1\n"]);
  });

  test("diagnose finds an unused pool of huge pages, its command frees it, and the undo fills it again", () => {
    assert.match(text("pool.table"), /Unused huge pages leave node 1 short/);
    const [before, applied, undone] = text("pool.sizes").trim().split("\n").map(Number);
    assert.ok(before > 24 && applied === 0 && undone > before / 2, text("pool.sizes"));
  });

  test("diagnose explains a real kill under a bind", () => {
    const [{ kind, nodes, text: cause }] = JSON.parse(text("killed.json")).findings;
    assert.deepEqual([kind, nodes], ["out_of_memory_under_bind", [1]]);
    assert.match(cause, /ended hold/);
  });

  for (const [name, [command, cause]] of Object.entries(ADVICE)) {
    test(`${name}: threads on node 0 and memory on node 3 are flagged, the advice clears it, and the undo brings it back`, () => {
      const [[{ findings }], [after], table] = [
        ticks(`${name}.before`),
        ticks(`${name}.after`),
        text(`${name}.table`),
      ];
      assert.deepEqual(
        findings.map(({ kind, basis, pid }) => [kind, basis, pid]),
        [["threads_away", "inferred", after.process.pid]],
      );
      assert.match(findings[0].text, /runs on node 0, but its .* are mostly on node 3/);
      assert.match(table, command);
      assert.match(findings[0].text, cause);
      assert.deepEqual(
        table
          .split("\n")
          .filter((line) => line.length > 80 && !/^( {2}( {2}|Apply:|Check:|Undo:)|To confirm:)/.test(line)),
        [],
      );
      assert.deepEqual(after.findings, []);
      assert.ok(after.process.cpu_pct > 20 && after.process.far_bytes < 0.1 * after.process.bytes);
      const [{ process: undone }] = ticks(`${name}.undone`);
      assert.deepEqual(
        [undone.allowed_cpus, undone.allowed_nodes],
        ["0", name.includes("cpuset") ? "3" : "0-3"],
      );
      assert.ok(undone.bytes_by_node[3] > 0.9 * undone.bytes);
    });
  }

  test("with balancing on, remote touches and migrations are in line with vmstat", (context) => {
    const grown = (key) =>
      ["after", "before"]
        .map((when) => text(`vmstat.${when}`).match(`${key} (\\d+)`)[1])
        .reduce((a, b) => a - b);
    const all = ticks("balancing.json");
    const seen = (key) => all.reduce((sum, { process }) => sum + process.samples[key], 0);
    const [ours, kernels] = [[seen("remote"), seen("migrated_pages")], grown("numa_pages_migrated")];
    context.diagnostic(`${ours.join(" remote touches and ")} migrations; vmstat has ${kernels} migrations`);
    assert.ok(kernels >= 4000);
    for (const count of ours) assert.ok(Math.abs(count / kernels - 1) < 0.1);
    const flows = all.flatMap(({ process }) => process.samples.flows);
    assert.ok(flows.some(({ node, home, per_s }) => node === 0 && home === 3 && per_s > 100));
    assert.ok(all.some(({ balancing }) => balancing.migrated_pages_per_s > 100));
  });

  test("at paranoid level 3, another user's container is flagged and doctor explains the rest", () => {
    const [{ findings, process }] = ticks("unprivileged.json");
    assert.deepEqual(
      findings.map(({ title }) => title),
      ["The threads of the container 000000000000 run on a different node from its memory"],
    );
    assert.equal(process.bytes_by_node, null);
    assert.match(process.unread, /only by its own user/);
    assert.match(process.silence, /perf_event_paranoid is 3/);
    const sources = Object.fromEntries(
      JSON.parse(text("doctor.json")).sources.map((source) => [source.id, source]),
    );
    assert.deepEqual(
      Object.keys(sources).filter((id) => sources[id].available),
      ["nodes", "processes", "cgroups"],
    );
    assert.equal(sources.faults.fix, "sudo sysctl kernel.perf_event_paranoid=2");
    assert.equal(sources.physical.fix, "sudo sysctl kernel.perf_event_paranoid=1");
    assert.match(sources.accesses.detail, /This is a VM/);
  });

  test("at paranoid level 2, recording works without physical addresses", (context) => {
    assert.match(text("unprivileged/warnings.txt"), /no physical addresses.*paranoid is 2/);
    const { pid } = JSON.parse(text("unprivileged/run.json"));
    assertAgrees(context, path.join(out, "unprivileged"), pid, ["--policy", "recorded"]);
  });

  for (const [name, truth] of Object.entries({
    "bound-near": 0,
    interleaved: 50,
    "hugetlb-interleaved": 50,
    "bound-far": 100,
    "hugetlb-far": 100,
  }))
    test(`${name}: on a timer and without root, live and record find ${truth}% remote`, (context) => {
      const samples = ticks(`timer/${name}.json`).map(({ process }) => process.samples);
      const sum = (key) => samples.reduce((all, tick) => all + tick[key], 0);
      const { total, verdict } = numalabJson("explore", path.join(out, `timer/${name}.data`));
      const found = [(100 * sum("remote")) / (sum("local") + sum("remote")), total.remote_pct];
      context.diagnostic(`live ${found[0].toFixed(1)}%, record ${found[1].toFixed(1)}%. ${verdict.text}`);
      assert.ok(samples.every(({ kind }) => kind === "timer"));
      for (const pct of found) assert.ok(Math.abs(pct - truth) <= 5, `${pct}%`);
      assert.equal(
        samples.at(-1).links_per_s.some((rate) => rate > 0),
        truth > 0,
      );
      assert.equal(verdict.outcome, truth > 0 ? "change" : "leave");
    });

  test("a full disk ends the recording but not the monitor", () => {
    const last = ticks("full-disk.json").at(-1);
    assert.match(last.notes.join(), /recording has stopped: No space left/);
    assert.ok(last.sequence === 3 && last.process.samples.count > 0);
    assert.ok(numalabJson("inspect", path.join(out, "full-disk.perf.data")).samples > 100);
    const { samples } = numalabJson("inspect", path.join(out, "full-disk-record.perf.data"));
    assert.match(text("full-disk.txt"), new RegExp(`The ${samples} samples before`));
  });

  test("a what-if stays within the cpuset's nodes", () => {
    const { variants } = numalabJson("replay", path.join(out, "confined.numalab"), "--policy", "interleave");
    assert.deepEqual(
      Object.entries(variants[0].bytes_by_node).flatMap(([node, bytes]) => (bytes > 0 ? node : [])),
      ["0", "1"],
    );
  });
});
