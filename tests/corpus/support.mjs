// What the corpus and guest suites share: the built binary, and the kernel's word on where pages are.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const corpus = path.resolve(root, process.env.NUMALAB_CORPUS ?? "../shared/corpus");
export const binary = path.join(
  root,
  "target",
  "checked",
  process.platform === "win32" ? "numalab.exe" : "numalab",
);

/** The `expected.json` of one part of the corpus. */
export function expected(part) {
  const file = path.join(corpus, part, "expected.json");
  assert.ok(existsSync(file), `There is no ${file}. Set NUMALAB_CORPUS to the corpus folder.`);
  return JSON.parse(readFileSync(file, "utf8"));
}

export function scratchFolder() {
  const folder = mkdtempSync(path.join(tmpdir(), "numalab-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function numalab(...args) {
  const result = spawnSync(binary, args, { encoding: "utf8", maxBuffer: 1 << 28 });
  assert.ifError(result.error);
  return result;
}

export function numalabJson(...args) {
  const { status, stdout, stderr } = numalab(...args, "--json");
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

function rows(file) {
  const lines = readFileSync(file, "utf8").trim().split(/\r?\n/);
  return lines.slice(1).map((line) => line.split(","));
}

const scratch = scratchFolder();

/** The percentage of the pages in `folder`/truth.csv that a replay puts where the kernel did. */
export function agreement(folder, pid, options) {
  const pages = path.join(scratch, "pages.csv");
  rmSync(pages, { force: true });
  numalabJson("replay", path.join(folder, "perf.data"), ...options, "--pages-csv", pages);
  const ours = rows(pages).filter(([owner]) => Number(owner) === pid);
  const nodeOf = new Map(ours.map(([, address, node]) => [BigInt(address), node]));
  const truth = rows(path.join(folder, "truth.csv"));
  return (
    (100 * truth.filter(([address, node]) => nodeOf.get(BigInt(address)) === node).length) / truth.length
  );
}

export function assertAgrees(context, folder, pid, options) {
  const percent = agreement(folder, pid, options);
  context.diagnostic(`${percent.toFixed(2)}% of pages agree with move_pages`);
  assert.ok(percent >= 99, `only ${percent.toFixed(2)}% of pages agree`);
}
