// The engine that every visitor runs first is built apart, for size. It too must give the native binary's bits.

import assert from "node:assert/strict";
import { test } from "node:test";
import { nativeEngine, wasmEngine } from "../../scripts/lib/engines.mjs";
import { checkedBinary } from "../../scripts/lib/rust.mjs";
import { bothEngines, compareEveryView } from "../parity/support.mjs";

test("the starter engine runs the first lab as the native binary does", async (context) => {
  const engines = [nativeEngine({ binary: checkedBinary }), await wasmEngine({ program: "starter" })];
  context.after(() => engines.map((engine) => engine.close()));
  const catalogOf = async (engine) => (await engine.request({ kind: "catalog" })).reply.catalog;
  const [whole, own] = await Promise.all(engines.map(catalogOf));
  // It has no schema for a lab that it cannot run.
  const labs = whole.labs.map((lab, at) => (at === 0 ? lab : { ...lab, schema: null }));
  assert.deepEqual(own, { ...whole, labs });

  const ask = await bothEngines(context, [], "starter");
  const [{ scenarios }] = own.labs;
  assert.ok(scenarios.length > 0);
  for (const { text } of scenarios) await compareEveryView(ask, text);
});
