import { expect, it } from "vitest";
import type { FaultSpan, FaultStory } from "../../../engine/generated";
import { packetsAt } from "./packets";

function journey(span: Partial<FaultSpan>): string[] {
  const spans = [{ kind: "network", server: 2, write_back: false, start_us: 10, end_us: 50, ...span }];
  const faults = [{ start_s: 1, spans }] as FaultStory[];
  return [5, 15, 25, 35, 45, 55].map((us) =>
    packetsAt(faults, 1 + us / 1e6)
      .map(({ cargo, link }) => `${cargo} ${link}`)
      .join(),
  );
}

it("fetches through the switch, with the bytes on the way home", () => {
  expect(journey({})).toEqual(["", "request 0", "request 7", "data 6", "data 1", ""]);
});

it("writes parity back with the bytes on the way out", () => {
  expect(journey({ kind: "parity_trip", write_back: true })).toEqual([
    "",
    "parity 0",
    "parity 7",
    "request 6",
    "request 1",
    "",
  ]);
});

it("brings nothing back from a server that does not answer", () => {
  expect(journey({ kind: "unanswered" })).toEqual([
    "",
    "request 0",
    "request 0",
    "request 7",
    "request 7",
    "",
  ]);
});
