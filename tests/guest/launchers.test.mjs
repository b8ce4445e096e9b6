// The lasting recipes, pasted from the monitor's table. launchers.sh sets each scene.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { before, describe, test } from "node:test";
import { scratchFolder } from "../corpus/support.mjs";
import { runInGuest, ticksIn } from "./support.mjs";

const out = scratchFolder();
const text = (name) => readFileSync(path.join(out, name), "utf8");
const inspected = (name) => JSON.parse(text(`${name}.inspect`));
const findings = (name) => ticksIn(path.join(out, name))[0].findings;

/** The guest's files lie in memory, mostly on one node. That node must still have room for the container's pages. */
const NODE_MB = 1024;
const DOCKER = ["/usr/bin/docker", "/usr/sbin/dockerd", "containerd", "containerd-shim-runc-v2", "runc"];
const SYSTEMD = ["/lib/systemd/systemd", "systemctl", "unshare", "nsenter"];

describe("launchers", () => {
  before(() => runInGuest("four", ["launchers.sh"], out, [...DOCKER, ...SYSTEMD], NODE_MB));

  test("Docker's recipe changes the cpuset alone, and clears the finding", () => {
    assert.doesNotMatch(text("docker.table"), /docker (container )?(stop|rename|run|rm|restart)/);
    const [first, applied] = [inspected("before"), inspected("whole.applied")];
    assert.deepEqual(applied, { ...first, HostConfig: { ...first.HostConfig, CpusetMems: "3,0" } });
    assert.deepEqual(findings("whole.after"), []);
  });

  for (const [round, what] of [
    ["whole", "an apply"],
    ["unmoved", "an apply that fails halfway"],
    ["refused", "an apply that the daemon refuses"],
  ]) {
    test(`after ${what} and the undo, docker inspect shows what it did before`, () => {
      assert.equal(inspected(`${round}.applied`).HostConfig.CpusetMems, round === "refused" ? "3" : "3,0");
      assert.deepEqual(inspected(`${round}.undone`), inspected("before"));
      assert.equal(text("left-over.txt"), "");
    });
  }

  test("a service's drop-in replaces its CPUs and its policy, and the undo brings both back", () => {
    assert.match(text("service.before"), /^0,4\nbind:3\n/);
    assert.match(text("service.applied"), /^3\nprefer:3\n/);
    assert.deepEqual(findings("service.after"), []);
    assert.equal(text("service.undone"), text("service.before"));
  });
});
