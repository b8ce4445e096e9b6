// The engine that every visitor runs first is built apart, for size. It too must give the native binary's bits.

import assert from "node:assert/strict";
import { test } from "node:test";
import { bothEngines, compareEveryView } from "../parity/support.mjs";

test("the starter engine runs the first lab as the native binary does", async (context) => {
  const ask = await bothEngines(context, [], "starter");
  const [{ scenarios }] = (await ask({ kind: "catalog" })).catalog.labs;
  assert.ok(scenarios.length > 0);
  for (const { text } of scenarios) await compareEveryView(ask, text);
});
