// Every link in the manual, and every mention of one of its pages in the source, leads somewhere.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { root } from "../lib/run.mjs";

const gitLines = (...args) => execFileSync("git", args, { cwd: root, encoding: "utf8" }).trim().split("\n");
const prose = (page) => readFileSync(path.join(root, page), "utf8").replace(/^```.*?^```/gms, "");
const pages = gitLines("ls-files", "--cached", "--others", "--exclude-standard", "*.md");

/** As GitHub makes them from the headings. */
const anchors = (page) =>
  Array.from(prose(page).matchAll(/^#+ (.+)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );

function links(page) {
  const targets = Array.from(prose(page).matchAll(/\]\(([^)]+)\)/g), ([, target]) => target);
  return targets
    .filter((target) => !/^https?:/.test(target))
    .map((target) => {
      const [file, anchor] = target.split("#");
      return { page, target, anchor, file: file ? path.posix.join(path.posix.dirname(page), file) : page };
    });
}

const resolves = ({ file, anchor }) =>
  existsSync(path.join(root, file)) && (anchor === undefined || anchors(file).includes(anchor));

test("every link and anchor resolves", () => {
  const broken = pages.flatMap(links).filter((link) => !resolves(link));
  expect(broken.map(({ page, target }) => `${page}: ${target}`)).toEqual([]);
});

test("the index lists every page", () => {
  const listed = ["docs/README.md", ...links("docs/README.md").map(({ file }) => file)];
  expect(pages.filter((page) => page.startsWith("docs/") && !listed.includes(page))).toEqual([]);
});

test("the source names only pages that exist", () => {
  const mentions = gitLines("grep", "-oE", "(^|[ \"'`(])docs/[a-z/-]+\\.md", "--", ":!*.md");
  const pageOf = (mention) => mention.slice(mention.lastIndexOf("docs/"));
  expect(mentions.filter((mention) => !pages.includes(pageOf(mention)))).toEqual([]);
});
