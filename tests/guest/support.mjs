// Boots the guest, and the checks of the monitor that hold on any layout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { assertAgrees, binary, numalabJson, root } from "../corpus/support.mjs";

const source = (name) => path.join(root, "tests/guest", name);

/** Runs the scripts in turn, with `more` programs and files at hand. What they leave in /out comes to `out`. */
export function runInGuest(layout, scripts, out, more = [], nodeMb = 512) {
  const programs = ["work", "hold", "picky"].map((name) => path.join(out, name));
  for (const program of programs)
    execFileSync("cc", ["-O2", "-pthread", "-static", "-o", program, source(`${path.basename(program)}.c`)], {
      stdio: "inherit",
    });
  const files = [
    ...programs,
    binary,
    "migratepages",
    "setpriv",
    ...more,
    ...["admin.sh", ...scripts].map(source),
  ];
  const command = ["sh", "-c", 'for script; do sh "$script" || exit; done', "-", ...scripts.map(source)];
  const options = [
    "--layout",
    layout,
    "--node-mb",
    String(nodeMb),
    "--timeout",
    "330",
    "--out",
    out,
    ...files.flatMap((file) => ["--with", file]),
  ];
  execFileSync(source("numa-guest"), [...options, "--", ...command]);
}

export const ticksIn = (file) =>
  readFileSync(file, "utf8")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

export function testMonitor(out) {
  const bound = () => ticksIn(path.join(out, "bound.json"))[0];

  test("the monitor's topology equals numactl -H", () => {
    const { nodes, distances } = numalabJson("machine", path.join(out, "numactl.txt"));
    const { host, nodes: figures } = bound();
    const cpusOf = (list) =>
      list
        .split(",")
        .filter(Boolean)
        .flatMap((run) => {
          const [first, last = first] = run.split("-").map(Number);
          return Array.from({ length: last - first + 1 }, (_, at) => first + at);
        });
    assert.deepEqual(
      host.machine.nodes.map(({ id, cpu_list }, at) => [
        id,
        cpusOf(cpu_list),
        Math.floor(figures[at].memory_bytes / 2 ** 20),
      ]),
      nodes.map(({ id, cpus, memory_bytes }) => [id, cpus, memory_bytes / 2 ** 20]),
    );
    assert.deepEqual(host.machine.distances, distances);
    assert.ok(host.is_guest);
  });

  test("a process bound to node 2 is shown there, within 2% of numastat -p", (context) => {
    const total = readFileSync(path.join(out, "bound.numastat"), "utf8").match(/^Total +(.*)/m)[1];
    const [theirs, ours] = [total.split(/ +/)[2] * 2 ** 20, bound().process.bytes_by_node[2]];
    context.diagnostic(`${ours} bytes against ${Math.round(theirs)}`);
    assert.ok(theirs > 48 * 2 ** 20 && Math.abs(ours / theirs - 1) < 0.02);
  });

  test("record, then replay, puts the pages on their true nodes", (context) => {
    const folder = path.join(out, "recorded");
    assertAgrees(context, folder, JSON.parse(readFileSync(path.join(folder, "run.json"))).pid, [
      "--policy",
      "recorded",
    ]);
    assert.deepEqual(
      numalabJson("machine", path.join(folder, "perf.data")).distances,
      bound().host.machine.distances,
    );
  });
}
