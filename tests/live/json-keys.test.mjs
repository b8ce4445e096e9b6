// Runs the examples of docs/reference/json.md, and holds its tables to their real output.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { binary, root, scratchFolder } from "../corpus/support.mjs";
import { hasOneNode, serve } from "./support.mjs";

const WITHOUT_KEYS = ["schema", "api", "completions", "help"];
const ONLY_ON_ONE_NODE = "host.modelled_machine";

// Some examples write a file, so they run beside links to the repository's folders.
const folder = scratchFolder();
for (const name of ["examples", "public", "scenarios", "tests"])
  symlinkSync(path.join(root, name), path.join(folder, name));

const numalab = (args) =>
  execFileSync(binary, args, { cwd: folder, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 26 });

const parentOf = (key) => key.slice(0, Math.max(0, key.lastIndexOf(".")));
const withAncestors = (key) => (key ? [key.replace(/(\[\])+$/, ""), ...withAncestors(parentOf(key))] : []);

/** The keys in the first column. One with a leading dot has the parent of the key before it. */
function listedKeys(section) {
  const keys = [];
  for (const [firstCell] of section.matchAll(/^\| `[^|]+/gm))
    for (const [, key] of firstCell.matchAll(/`([^`]+)`/g))
      keys.push(key.startsWith(".") ? parentOf(keys.at(-1)) + key : key);
  return keys;
}

function printedKeys(value, at = "") {
  if (Array.isArray(value)) return value.flatMap((item) => printedKeys(item, `${at}[]`));
  if (value === null || typeof value !== "object") return [];
  return Object.entries(value).flatMap(([name, inner]) => {
    const key = at ? `${at}.${name}` : name;
    return [key, ...printedKeys(inner, key)];
  });
}

/** By command: its examples' arguments, and the keys listed beneath them. */
const commands = new Map();
for (const section of readFileSync(path.join(root, "docs/reference/json.md"), "utf8").split(/^#+ /m))
  for (const [, example, name] of section.matchAll(/^ {4}numalab ((\w+) .*)/gm)) {
    const { examples = [], listed = [] } = commands.get(name) ?? {};
    commands.set(name, {
      examples: [...new Set([...examples, example])],
      listed: [...new Set([...listed, ...listedKeys(section)])],
    });
  }

async function outputOf(context, example) {
  if (!example.startsWith("serve")) return JSON.parse(numalab(example.split(" ")));
  const { child, ...printed } = await serve(context);
  return printed;
}

test("every command has an example", () => {
  const help = numalab(["--help"]).split("Commands:")[1].split("Options:")[0];
  const names = Array.from(help.matchAll(/^ {2}(\w+)/gm), ([, name]) => name);
  assert.deepEqual([...commands.keys(), ...WITHOUT_KEYS].sort(), names.sort());
});

for (const [name, { examples, listed }] of commands) {
  test(`${name} prints the keys that are listed`, async (context) => {
    const printed = new Set();
    for (const example of examples)
      for (const key of printedKeys(await outputOf(context, example))) printed.add(key);

    // An object whose keys are listed at all must have all of them listed.
    const known = new Set(listed.flatMap(withAncestors));
    const opened = new Set([...known].map(parentOf));
    assert.deepEqual(
      {
        notPrinted: listed.filter((key) => !printed.has(key) && (hasOneNode || key !== ONLY_ON_ONE_NODE)),
        notListed: [...printed].filter((key) => opened.has(parentOf(key)) && !known.has(key)),
      },
      { notPrinted: [], notListed: [] },
    );
  });
}
