// The two commands, on real programs in C, C++ and Rust.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { attempt, copied, explore, inFolder, json, numalab, record, SERVER, tool } from "./support.mjs";

tool("gcc", "-O2", "-g", "-fopenmp", copied("solver.c"), "-o", "c");
tool("g++", "-O2", "-g", "-pthread", copied("solver.cpp"), "-o", "cpp");
tool("rustc", "--edition=2021", "-O", "-g", copied("solver.rs"), "-o", "rs");

/** Of the line that ends in this comment. */
const lineOf = (language, mark) =>
  readFileSync(inFolder(`solver.${language}`), "utf8")
    .split("\n")
    .findIndex((line) => line.endsWith(`// ${mark}`)) + 1;

/** Larger than any last-level cache. C has three such arrays. The others have one, and threads that live for two sweeps. */
const SIZES = { c: ["256", "30"], cpp: ["768", "60"], rs: ["768", "60"] };
/** The global array has 128 MiB, and needs more sweeps to get as many samples. */
const GLOBAL_SIZES = ["128", "90"];

const recorded = new Set();
function recording(language, fill, sizes = SIZES[language]) {
  const file = `${language}-${fill}-${sizes[0]}.data`;
  if (!recorded.has(file)) record(file, `./${language}`, fill, ...sizes);
  recorded.add(file);
  return file;
}

const BUGS = [
  ["c", "serial", 3],
  ["c", "one", 1],
  ["c", "memset", 1],
  ["c", "global", 1],
  ["cpp", "serial", 1],
  ["cpp", "resize", 1],
  ["rs", "serial", 1],
];

for (const [language, fill, arrays] of BUGS)
  test(`${language}, ${fill}: the fill is blamed on its line`, (context) => {
    const { verdict, overview, objects, code } = explore(
      recording(language, fill, fill === "global" ? GLOBAL_SIZES : undefined),
    );
    context.diagnostic(verdict.text);
    const place = ({ file, line }) => `${file.split("/").at(-1)}:${line}`;
    const blamed = `solver.${language}:${lineOf(language, fill)}`;
    assert.deepEqual(overview.findings.filter(({ kind }) => kind === "serial_first_touch").map(place), [
      blamed,
    ]);
    assert.equal(verdict.outcome, "change");
    assert.equal(verdict.actions[0].kind, "fix_code");
    assert.ok(verdict.actions[0].title.includes(blamed) && verdict.actions[0].gain.low_pct > 0);
    assert.match(
      verdict.cause,
      /used in slices by (16|8) threads.* (4[5-9]|5[0-5])% of those accesses would be remote/,
    );
    assert.equal(place(code.rows[0]), `solver.${language}:${lineOf(language, "use")}`);

    const large = objects.rows.filter(({ share_pct }) => share_pct > 10);
    const serial = large.filter(({ first_touch }) => place(first_touch) === blamed);
    assert.deepEqual([large.length, serial.length], [language === "c" ? 3 : 1, arrays]);
    const mib = fill === "global" ? 128 : Number(SIZES[language][0]);
    for (const { bytes } of large) assert.ok(Math.abs(bytes / 2 ** 20 / mib - 1) < 0.02, `${bytes} bytes`);
    assert.equal(serial[0].name === "grid", fill === "global");
  });

for (const language of Object.keys(SIZES)) {
  test(`${language}: a parallel fill is left alone`, () => {
    const file = recording(language, "parallel");
    for (const { verdict, overview } of [explore(file), json("explore", file)]) {
      assert.match(verdict.text, /^Leave it/);
      assert.deepEqual([verdict.actions, verdict.policy], [[], null]);
      assert.ok(overview.findings.every(({ kind }) => kind !== "serial_first_touch"));
    }
  });

  test(`${language}: a serial fill of data that fits in the cache is left alone`, () => {
    const { verdict, overview } = explore(
      recording(language, "serial", language === "c" ? ["1", "15000"] : ["3", "6000"]),
    );
    assert.match(verdict.text, /^Leave it as it is: its data fits in the cache/);
    assert.deepEqual(overview.findings, []);
  });
}

test("the answer is a few lines, with the line to fix and the command for meanwhile", () => {
  const lines = numalab("explore", recording("c", "serial"), "--machine", SERVER).trimEnd().split("\n");
  assert.ok(lines.length <= 16, lines.join("\n"));
  assert.ok(lines.some((line) => line.endsWith("a[i] = b[i] = c[i] = i; // serial")));
  assert.deepEqual(
    lines.filter((line) => line.endsWith(" ./c serial 256 30")).map((line) => line.trim()),
    [
      "OMP_PROC_BIND=spread OMP_PLACES=cores ./c serial 256 30",
      "numactl --interleave=all -- ./c serial 256 30",
      "To confirm: numalab try --policy first-touch --policy interleave -- ./c serial 256 30",
    ],
  );
});

test("before and after shows that the fix worked, and that no fix did not", () => {
  const before = recording("c", "serial");
  const [fixed, unfixed] = ["parallel", "one"].map(
    (fill) => explore(before, "--after", recording("c", fill)).contrast,
  );
  const local = fixed.rows.find(({ label }) => label === "Local accesses");
  assert.ok(
    local.before < 56 && local.after > 95 && Math.abs(local.predicted - local.after) < 10,
    JSON.stringify(local),
  );
  assert.match(fixed.text, /No thread fills data that many threads use/);
  assert.match(unfixed.text, new RegExp(`still fills .* at solver.c:${lineOf("c", "one")}`));
});

// In the second, a thread goes round its slices several times between two ticks.
for (const [mebibytes, rounds, factor] of [
  ["1024", "8", 1.33],
  ["64", "120", 3],
])
  test(`the bytes of a sweep over ${mebibytes} MiB are estimated within a factor of ${factor}`, (context) => {
    const [head, ...rows] = numalab("convert", recording("c", "parallel", [mebibytes, rounds]), "-")
      .trimEnd()
      .split("\n")
      .map((row) => row.split(","));
    const [period, source, line] = ["period", "served_by", "line"].map((name) => head.indexOf(name));
    const swept = rows.filter(
      (cells) => cells[source] === "beyond-cache" && Number(cells[line]) === lineOf("c", "use"),
    );
    const ratio =
      swept.reduce((sum, cells) => sum + 64 * cells[period], 0) / (3 * mebibytes * 2 ** 20 * rounds);
    context.diagnostic(`${ratio.toFixed(2)} of the true bytes`);
    assert.ok(Math.max(ratio, 1 / ratio) < factor);
  });

test("a scattered fill right after an ordered one is seen too", () => {
  tool("gcc", "-O2", "-g", "-fopenmp", copied("phases.c"), "-o", "phases");
  record("phases.data", "./phases");
  const filled = explore("phases.data").objects.rows.filter(
    ({ share_pct, first_touch }) => share_pct > 20 && first_touch,
  );
  const mebibytes = Object.fromEntries(
    filled.map(({ first_touch, bytes }) => [first_touch.line, bytes / 2 ** 20]),
  );
  assert.ok(mebibytes[11] > 500 && mebibytes[11] <= 513 && mebibytes[12] > 384, JSON.stringify(mebibytes));
});

tool("gcc", "-O2", "-g", "-fopenmp", copied("botched.c"), "-o", "botched");

test("a parallel fill of other slices than are used is blamed on its line", () => {
  record("uneven.data", "./botched", "uneven");
  const { verdict } = explore("uneven.data");
  assert.match(
    verdict.cause,
    /filled by \d+ threads at botched.c:15, and then used in different slices by 16 threads/,
  );
  assert.equal(verdict.actions[0].kind, "fix_code");
});

test("data that a system call fills is blamed on its line, or the verdict says what that takes", () => {
  record("read.data", "./botched", "read");
  const { verdict, overview } = explore("read.data");
  if (verdict.outcome === "change") return assert.match(verdict.cause, /by one thread at botched.c:12/);
  assert.match(verdict.text, /^Cannot tell.*`read`.*`sudo`/);
  assert.deepEqual(overview.findings, []);
});

tool("gcc", "-O2", "-g", "-fopenmp", copied("grown.c"), "-o", "grown");

const serialFill = ({ overview }) => overview.findings.find(({ kind }) => kind === "serial_first_touch");

for (const growth of ["doubled", "stepped"])
  test(`an array that realloc has ${growth} is blamed with all of its size`, () => {
    record("grown.data", "./grown", growth);
    const explored = explore("grown.data");
    const { text } = serialFill(explored);
    const [, mebibytes] =
      text.match(/([\d.]+) MiB\) \w+ filled by one thread at grown.c:13/) ?? assert.fail(text);
    assert.ok(Math.abs(mebibytes / 400 - 1) < 0.02, text);
    assert.doesNotMatch(explored.verdict.text, /may be off/);
    const filledThere = explored.objects.rows.filter((row) => row.first_touch?.line === 13);
    assert.ok(
      filledThere.every((row) => row.bytes > 0),
      "a place that the array has left is no object",
    );
  });

test("for data that all threads share, no stopgap follows a fix that gains about as much", (context) => {
  record("shared.data", "./grown", "shared");
  const explored = explore("shared.data");
  context.diagnostic(explored.verdict.text);
  assert.match(serialFill(explored).text, /filled by one thread at grown.c:13, and then used by all/);
  // On a slow host the program asks for too little to be worth any change.
  const [fix, stopgap] = explored.verdict.actions;
  assert.ok(!stopgap || fix.gain.pct >= stopgap.gain.pct + 5, explored.verdict.text);
});

test("a program that ends at once is said to be too brief, in a few lines", () => {
  record("true.data", "true");
  const lines = numalab("explore", "true.data").trim().split("\n");
  // Now and then, a tick falls in the loader.
  assert.match(lines.join(" "), /^Cannot tell: (.* too briefly|only .* own code)/);
  assert.ok(lines.length <= 8, lines.join("\n"));
});

test("a server that is given for a recording from one node draws no warning of other nodes", (context) => {
  numalab("record", "--samples", "faults", "-o", "faults.data", "--", "./c", "serial", "16", "1");
  if (json("machine", "faults.data").nodes.length > 1) return context.skip();
  const { status, stderr } = attempt("explore", "faults.data", "--machine", SERVER);
  assert.equal(status, 0);
  assert.doesNotMatch(stderr, /other nodes/);
});

test("the verdict suits a server with CXL memory, and one whose CPUs are on one node", () => {
  const on = (machine) => json("explore", recording("c", "serial"), "--machine", machine).verdict;
  assert.ok(on("cxl").actions.some(({ policy }) => policy === "interleave:0-1"));
  const nodes = '{ id = 0, cpus = "0-15", memory_gib = 64 }, { id = 1, memory_gib = 64 }';
  writeFileSync(inFolder("tiered.toml"), `version = 1\nnodes = [${nodes}]\n`);
  assert.match(on("tiered.toml").text, /^Leave it as it is: .* all CPUs are on one node/);
});
