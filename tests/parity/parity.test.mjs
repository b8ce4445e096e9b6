// The native binary and the WebAssembly module give the same answers, bit for bit, and those of the built-in
// scenarios do not change by accident. After a change to a model, `NUMALAB_RECORD=1 npm test parity` records them again.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { wasmEngine } from "../../scripts/lib/engines.mjs";
import { root } from "../../scripts/lib/run.mjs";
import { bothEngines, compareEveryView } from "./support.mjs";

const lister = await wasmEngine();
const { labs } = (await lister.request({ kind: "catalog" })).reply.catalog;
const scenarios = labs.flatMap((lab) => lab.scenarios);
lister.close();

const samples = path.join(root, "public/samples");
const recordings = readdirSync(samples).filter((name) => !/\.(c|md|jsonl?|txt)$/.test(name));

test("the catalog", async (context) => {
  await (await bothEngines(context))({ kind: "catalog" });
  assert.ok(scenarios.length > 0 && recordings.length > 0, "there is nothing to compare");
});

const digestFile = path.join(root, "tests/fixtures/digests.json");
const recorded = JSON.parse(readFileSync(digestFile, "utf8"));

for (const { id, text } of scenarios) {
  test(`scenario ${id}`, async (context) => {
    const ask = await bothEngines(context);
    const digests = await compareEveryView(ask, text);
    if (process.env.NUMALAB_RECORD) {
      recorded[id] = digests;
      writeFileSync(digestFile, `${JSON.stringify(recorded, null, 2)}\n`);
    }
    assert.deepEqual(digests, recorded[id]);
    await ask({ kind: "claims", text });
  });
}

test("a run changed midway", async (context) => {
  const ask = await bothEngines(context);
  const edits = [
    { kind: "swap_policy", variant: 0, policy: "autonuma", at_s: 2 },
    { kind: "add_event", variant: 0, action: { move_thread: { thread: 0, node: 1 } }, at_s: 3 },
  ];
  await compareEveryView(ask, (await ask({ kind: "edit", text: scenarios[0].text, edits })).text);
});

test("a rack changed midway, and its studies", async (context) => {
  const ask = await bothEngines(context);
  const edits = [
    { kind: "set", key: "raid.level", value: "raid5" },
    { kind: "set", key: "client.threads", value: 3 },
    { kind: "add_event", variant: 0, action: { replace_server: 1 }, at_s: 0.01 },
    { kind: "swap_policy", variant: 0, policy: "random", at_s: 0.02 },
  ];
  const { text } = await ask({ kind: "edit", text: scenarios.find(({ id }) => id === "scan").text, edits });
  await compareEveryView(ask, text);
  const [{ run }] = (await ask({ kind: "load", text })).outcome.scenario.variants;
  for (const study of ["fault_curves", "threads", "tradeoff"])
    assert.equal((await ask({ kind: "study", run, study })).study.kind, study);
});

test("a search for a bug", async (context) => {
  const ask = await bothEngines(context);
  const { text } = scenarios.find(({ id }) => id === "list");
  const [{ run }] = (await ask({ kind: "load", text })).outcome.scenario.variants;
  assert.ok((await ask({ kind: "study", run, study: "find_bug" })).study.failures.length > 0);
});

for (const name of recordings) {
  test(`recording ${name}`, async (context) => {
    const ask = await bothEngines(context, [path.join(samples, name)]);
    const { text } = (await ask({ kind: "open", file: 0, name, text: null })).opened;
    await compareEveryView(ask, text);
    for (const kind of ["overview", "verdict"]) assert.equal((await ask({ kind, text })).kind, kind);
    await ask({ kind: "views", text, focus: { part: { from_s: 0.001, from_page: 3 } }, rough: false });
    await ask({ kind: "report", text, after: null, policy: null, anonymous: false });
    for (const lab of ["paging", "coherence"]) {
      const edits = [{ kind: "move_to_lab", lab }];
      await compareEveryView(ask, (await ask({ kind: "edit", text, edits })).text);
    }
  });
}

for (const [lab, id] of [
  ["placement", "streamcluster"],
  ["paging", "scan"],
]) {
  const folder = path.join(root, "scenarios/scripts", lab);
  for (const name of readdirSync(folder)) {
    test(`the ${lab} script ${name}`, async (context) => {
      const ask = await bothEngines(context);
      const variants = [
        { name: "script", parameters: { source: readFileSync(path.join(folder, name), "utf8") } },
      ];
      const edits = Object.entries({ claims: null, show: null, variants }).map(([key, value]) => ({
        kind: "set",
        key,
        value,
      }));
      const { text } = await ask({
        kind: "edit",
        text: scenarios.find((each) => each.id === id).text,
        edits,
      });
      await compareEveryView(ask, text);
      assert.equal((await ask({ kind: "compare", text })).comparison.rows[0].failure, null);
    });
  }
}

test("a plan, and its scenario", async (context) => {
  const ask = await bothEngines(context);
  for (const workload of ["llm", "database", "instances", "openmp"]) {
    const asked = { host: { text: "xeon-snc", cpu: "" }, form: { workload, size: "90GB", users: "3" } };
    assert.ok((await ask({ kind: "plan", ...asked })).plan.options.length > 3);
    assert.match((await ask({ kind: "plan_scenario", ...asked, options: [] })).text, /variants/);
  }
});

test("homework", async (context) => {
  const ask = await bothEngines(context);
  const answers = JSON.parse(
    readFileSync(path.join(root, "tests/fixtures/classroom/answers-version-1.json"), "utf8"),
  );
  for (const student of ["s17", "Åsa", "学生"])
    await ask({ kind: "sheet", assignment: answers.assignment, student, practice: 0 });
  assert.equal((await ask({ kind: "mark", answers, practice: 0 })).marks.score, 7);
});
