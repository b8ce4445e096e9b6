import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { readSheet, requestOf } from "./form";

vi.mock("../state/actions", () => ({}));

test("a form of version 1 still asks for the same plan", () => {
  const sheet = readSheet(readFileSync("tests/fixtures/plan/form-version-1.json", "utf8"));
  expect(sheet && requestOf(sheet)).toMatchObject({
    host: { text: expect.stringContaining("available: 2 nodes"), cpu: "EPYC 9654" },
    form: { workload: "llm", size: "382 GB", active: "8/256", gpu: "14 GB", users: "", empty_host: true },
  });
});

test("a damaged or newer form is refused", () => {
  const texts = [
    "{",
    "null",
    '{"version":2}',
    '{"version":1,"workload":"toString"}',
    '{"version":1,"typed":null}',
    '{"version":1,"typed":{"llm.size":4}}',
    '{"version":1,"pasted":[]}',
  ];
  expect(texts.map(readSheet)).toEqual(texts.map(() => null));
});
