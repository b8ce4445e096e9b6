import { expect, test } from "vitest";
import { glossed } from "./glossary";

const marked = (text: string) => glossed(text).flatMap((piece) => (piece.meaning ? piece.text : []));

test("marks the first use of each term, and keeps every letter", () => {
  const text = "SM-IPC watches IPC. Two vCPUs share a core, so each vCPU has half the IPC.";
  expect(marked(text)).toEqual(["SM-IPC", "IPC", "vCPUs"]);
  expect(glossed(text).reduce((all, piece) => all + piece.text, "")).toBe(text);
});

test("leaves everyday words, flags, keys and parts of words alone", () => {
  expect(marked("A big page on the node: --interleave=all, numa_hit, /sys/numa, an option")).toEqual([]);
});
