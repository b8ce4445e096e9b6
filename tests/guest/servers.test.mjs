// The monitor's advice for real servers under load. servers.sh sets each scene.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { before, describe, test } from "node:test";
import { sum } from "d3";
import { scratchFolder } from "../corpus/support.mjs";
import { runInGuest, ticksIn } from "./support.mjs";

const out = scratchFolder();
const text = (name) => readFileSync(path.join(out, name), "utf8");
const ticks = (name) => ticksIn(path.join(out, name));
const SERVERS = { postgres: "postgres", redis: "redis-server", memcached: "memcached" };
const NOBODY = 65534;

/** A database of 75 MB is made on the host, where that is quick. Gives the files that the guest needs. */
function preparePostgres() {
  const version = Math.max(...readdirSync("/usr/lib/postgresql").map(Number));
  const program = (name) => `/usr/lib/postgresql/${version}/bin/${name}`;
  const folder = scratchFolder();
  mkdirSync(path.join(folder, "tmp"));
  for (const each of [folder, path.join(folder, "tmp")]) chmodSync(each, 0o777);
  const [sockets, cluster] = [path.join(folder, "tmp"), path.join(folder, "tmp/cluster")];
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const run = (name, ...args) => execFileSync(program(name), args, { cwd: folder, stdio: "ignore", ...user });
  run("initdb", "-D", cluster, "-U", "admin", "--no-sync", "--no-locale", "--wal-segsize=1");
  const settings = `-k ${sockets} -c listen_addresses= -c fsync=off -c min_wal_size=2MB -c max_wal_size=4MB`;
  run("pg_ctl", "start", "-D", cluster, "-o", settings);
  try {
    run("pgbench", "-h", sockets, "-U", "admin", "-i", "-s", "5", "postgres");
    run("psql", "-h", sockets, "-U", "admin", "-c", "create extension pg_prewarm", "postgres");
  } finally {
    run("pg_ctl", "stop", "-D", cluster);
  }
  const archive = path.join(out, "postgres.tar");
  const support = [
    `usr/share/postgresql/${version}/timezonesets`,
    `usr/lib/postgresql/${version}/lib/pg_prewarm.so`,
    "usr/share/zoneinfo",
  ];
  execFileSync("tar", ["-cf", archive, "-C", folder, "tmp/cluster", "-C", "/", ...support]);
  return [archive, program("postgres"), program("pgbench")];
}

/** MB by node, and the threads' distinct lists of CPUs. */
function state(name) {
  const [total, ...lists] = text(name).trim().split("\n");
  return { sizes: total.split(/ +/).slice(1, 5).map(Number), cpus: lists.map((line) => line.split("\t")[1]) };
}

const fullest = ({ sizes }) => sizes.indexOf(Math.max(...sizes));

describe("real servers", () => {
  before(() => {
    const others = ["redis-check-rdb", "redis-cli", "memcached", "pgrep"];
    runInGuest("four", ["servers.sh"], out, [...preparePostgres(), ...others]);
  });

  for (const scene of ["pinned", "interleaved"]) {
    test(`${scene}, none raises a finding in 30 ticks`, () => {
      const all = ticks(`${scene}.json`);
      assert.equal(all.length, 30);
      assert.deepEqual(
        all.flatMap(({ findings, verdict }) => [...findings, ...verdict.actions].map(({ title }) => title)),
        [],
      );
      // Silence counts only if they were large and busy.
      for (const name of Object.values(SERVERS)) {
        const isLargeAndBusy = ({ tenants }) => {
          const own = tenants.filter((tenant) => tenant.name === name);
          return own.some(({ bytes }) => bytes > 32 * 2 ** 20) && sum(own, ({ cpu_pct }) => cpu_pct) > 5;
        };
        assert.ok(all.some(isLargeAndBusy), name);
      }
      assert.deepEqual(new Set(all.map(({ verdict }) => verdict.outcome)), new Set(["leave"]));
    });
  }

  for (const server of Object.keys(SERVERS)) {
    test(`a misplaced ${server} gets one steady action, which clears the finding and is undone`, () => {
      const all = ticks(`${server}.json`);
      const pid = Number(text(`${server}.pid`));
      for (const { findings } of all) {
        assert.deepEqual(
          findings.map((finding) => [finding.kind, finding.pid]),
          [["threads_away", pid]],
        );
        assert.match(findings[0].text, /Its memory policy is `bind:3`/);
      }
      const advice = new Set(
        all.map(({ verdict }) => JSON.stringify(verdict.actions.map((own) => own.commands))),
      );
      assert.equal(advice.size, 1, [...advice].join("\n"));
      assert.deepEqual(
        ticks(`${server}.after`).flatMap(({ findings }) => findings),
        [],
      );
      const [first, applied, undone] = ["before", "applied", "undone"].map((when) =>
        state(`${server}.state-${when}`),
      );
      assert.notDeepEqual([applied.cpus, fullest(applied)], [first.cpus, fullest(first)]);
      assert.deepEqual(undone.cpus, first.cpus);
      const { undoes_all, note } = all.at(-1).verdict.actions[0].recipes[0];
      if (undoes_all) assert.equal(fullest(undone), fullest(first));
      else assert.match(note, /cannot be undone/);
    });
  }

  test("advice for an unpinned server does not follow the scheduler", () => {
    const actions = ticks("unpinned.json").flatMap(({ verdict }) => verdict.actions);
    for (const { kind, policy } of actions) assert.deepEqual([kind, policy], ["move_threads", "confine:3"]);
    assert.deepEqual(state("unpinned.state-undone").cpus, ["0-5"]);
  });
});
