// Names of code from binaries that are at hand, stripped, replaced or gone, and what a trace must not make numalab show.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  copyFileSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { test } from "node:test";
import {
  asUser,
  attempt,
  copied,
  explore,
  inFolder,
  json,
  numalab,
  record,
  SERVER,
  tool,
} from "./support.mjs";

const RUN = ["serial", "128", "20"];
const build = (name, ...options) =>
  tool("gcc", "-O2", "-g", "-fopenmp", ...options, copied("solver.c"), "-o", name);
const busiest = (file, ...args) => json("explore", file, ...args).code.rows[0];
const details = (file, ...args) => numalab("explore", file, "--details", ...args);

/** An ordinary perf.data of page faults, whose binary is not copied to the build-id cache unless asked. */
const perf = (file, program, ...options) =>
  execFileSync(
    "perf",
    [
      "record",
      "-q",
      "-e",
      "minor-faults:u",
      "-c",
      "1",
      "-d",
      "--sample-cpu",
      ...options,
      "-o",
      file,
      "--",
      program,
      "serial",
      "8",
      "1",
    ],
    asUser,
  );

test("a recording needs no binaries, even if the program deletes itself", () => {
  build("gone");
  record("gone.data", "sh", "-c", `(sleep 0.2; rm gone) & exec ./gone ${RUN.join(" ")}`);
  assert.throws(() => readFileSync(inFolder("gone")));
  assert.match(explore("gone.data").verdict.cause, /filled by one thread at solver.c:20/);
});

test("perf opens a recording, and finds the same function", () => {
  build("plain");
  record("plain.data", "./plain", ...RUN);
  const report = execFileSync(
    "perf",
    ["report", "-i", "plain.data", "--stdio", "-g", "none", "--no-children", "-q"],
    { ...asUser, stdio: "pipe" },
  );
  assert.equal(report.match(/\[\.\] (\S+)/)[1], busiest("plain.data").function);
});

test("without debug information it gives the function, and stripped the offset, until the lines are added", () => {
  build("whole");
  tool("objcopy", "--strip-debug", "whole", "functions");
  record("functions.data", "./functions", ...RUN);
  assert.match(
    explore("functions.data").verdict.cause,
    /by one thread at main, and then used in slices by 16 threads at main._omp_fn/,
  );
  assert.match(numalab("explore", "functions.data"), /no line numbers/);

  tool("objcopy", "--strip-all", "whole", "stripped");
  record("stripped.data", "./stripped", ...RUN);
  const [, offset] = explore("stripped.data").verdict.cause.match(/by one thread at stripped\+(0x\w+)/);
  assert.match(tool("addr2line", "-e", "whole", offset), /solver.c:20\b/);

  const id = tool("readelf", "-n", "whole").match(/Build ID: (\w+)/)[1];
  mkdirSync(inFolder(`debug/.build-id/${id.slice(0, 2)}`), { recursive: true });
  tool("objcopy", "--only-keep-debug", "whole", `debug/.build-id/${id.slice(0, 2)}/${id.slice(2)}.debug`);
  assert.match(explore("stripped.data", "--symbols", "debug").verdict.cause, /by one thread at solver.c:20/);
});

test("an ordinary perf.data is named only from the build that it recorded", () => {
  build("app");
  perf("app.data", "./app", "-N");
  perf("cached.data", "./app");
  const { objects, code } = json("explore", "app.data");
  assert.equal(code.rows[0].line, 20);
  assert.deepEqual(
    objects.rows.slice(0, 3).map(({ first_touch, bytes }) => [first_touch.line, Math.round(bytes / 2 ** 20)]),
    Array(3).fill([20, 8]),
  );

  mkdirSync(inFolder("kept"));
  renameSync(inFolder("app"), inFolder("kept/app"));
  build("app", "-O1");
  assert.equal(busiest("cached.data").line, 20, "from perf's build-id cache");
  rmSync(inFolder(".debug"), { recursive: true });
  assert.match(busiest("app.data").name, /^app\+0x/);
  assert.match(attempt("explore", "app.data").stderr, /app is not the build that was recorded.*--symbols/);
  assert.equal(busiest("app.data", "--symbols", "kept").line, 20);
});

test("inlined frames agree with addr2line", (context) => {
  tool("g++", "-O2", "-g", "-pthread", copied("solver.cpp"), "-o", "inlined");
  record("inlined.data", "./inlined", "serial", "256", "30");
  const notes = readFileSync(inFolder("inlined.data"), "latin1").split("numalab:name:v1\0").slice(1);
  const names = JSON.parse(
    notes.map((piece, at) => (at < notes.length - 1 ? piece.slice(0, -8) : piece)).join(""),
  );
  const points = Object.entries(names.binaries.find(({ path }) => path.endsWith("/inlined")).frames).filter(
    ([, frames]) => frames[0].line,
  );
  for (const [offset, frames] of points) {
    const theirs = tool("addr2line", "-i", "-e", "inlined", Number(offset).toString(16))
      .trimEnd()
      .split("\n");
    assert.deepEqual(
      frames.map(({ file, line }) => `${file}:${line}`),
      theirs.map((line) => line.replace(/ \(discr.*/, "")),
    );
  }
  context.diagnostic(`${points.length} instructions`);
  assert.ok(points.length >= 5 && points.some(([, frames]) => frames.length > 2));
});

test("generated code is named from perf's map", (context) => {
  writeFileSync(
    inFolder("sum.js"),
    `const all = new Float64Array(2 ** 24).fill(1);
function addUp() { let sum = 0; for (let at = 0; at < all.length; at++) sum += all[at]; return sum; }
for (let round = 0; round < 40; round++) addUp();
console.log(process.pid);`,
  );
  copyFileSync(process.execPath, inFolder("node"));
  const pid = Number(record("node.data", "./node", "--perf-basic-prof", "sum.js"));
  rmSync(`/tmp/perf-${pid}.map`);
  context.diagnostic(busiest("node.data").function);
  assert.match(busiest("node.data").function, /addUp/);
});

test("source is shown only as it was compiled, and never exported", () => {
  const MARK = "a[i] = b[i] = c[i] = i; // serial";
  build("shown");
  record("shown.data", "./shown", ...RUN);
  assert.ok(details("shown.data").includes(MARK));
  const exported = ["shown.html", "shown.csv"];
  numalab("explore", "shown.data", "--machine", SERVER, "--report", exported[0]);
  numalab("convert", "shown.data", exported[1]);
  for (const text of exported.map((name) => readFileSync(inFolder(name), "utf8")))
    assert.deepEqual([text.includes("solver.c"), text.includes("// serial")], [true, false]);
  // A program's arguments may hold secrets, so only the terminal repeats them.
  const command = `./shown ${RUN.join(" ")}`;
  const report = readFileSync(inFolder(exported[0]), "utf8");
  assert.deepEqual([details("shown.data").includes(command), report.includes(command)], [true, false]);
  numalab("explore", "shown.data", "--machine", SERVER, "--report", "stripped.html", "--strip");
  assert.doesNotMatch(readFileSync(inFolder("stripped.html"), "utf8"), /solver|shown|_omp_fn|production/);

  appendFileSync(inFolder("solver.c"), "// edited\n");
  assert.ok(!details("shown.data").includes(MARK));
});

test("a path in a trace or in debug information shows no other file", () => {
  const secret = "the secret\n".repeat(99);
  for (const name of ["secret.txt", "secret.c"]) writeFileSync(inFolder(name), secret);
  symlinkSync("secret.txt", inFolder("link.c"));
  for (const name of ["secret.txt", "link.c"]) {
    writeFileSync(
      inFolder("lying.c"),
      `#line 1 "${inFolder(name)}"\n${readFileSync(inFolder(copied("solver.c")))}`,
    );
    tool("gcc", "-O2", "-g", "-fopenmp", "lying.c", "-o", "lying");
    record("lying.data", "./lying", ...RUN);
    const shown = details("lying.data");
    assert.ok(shown.includes(`${name}:20`) && !shown.includes("the secret"));
  }
  // The trace is edited to name another source file, whose text its author does not know.
  build("edited");
  record("edited.data", "./edited", ...RUN);
  writeFileSync(
    inFolder("edited.data"),
    readFileSync(inFolder("edited.data"), "latin1").replaceAll("solver.c", "secret.c"),
    "latin1",
  );
  const shown = details("edited.data");
  assert.ok(shown.includes("secret.c:20") && !shown.includes("the secret"));
});
