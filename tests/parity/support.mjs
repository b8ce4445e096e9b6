// Asks the native binary and the WebAssembly module the same things.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { nativeEngine, wasmEngine } from "../../scripts/lib/engines.mjs";
import { checkedBinary } from "../../scripts/lib/rust.mjs";

/** Starts both engines, and returns a function that asks both and checks that they agree. */
export async function bothEngines(context, files = [], program = undefined) {
  // The native side works without a break, so short slices also show that pauses change nothing.
  const engines = [
    nativeEngine({ files, binary: checkedBinary }),
    await wasmEngine({ files, sliceMs: 1, program }),
  ];
  context.after(() => engines.map((engine) => engine.close()));
  return async (request) => {
    const [native, wasm] = await Promise.all(engines.map((engine) => engine.request(request)));
    assert.deepEqual(wasm.reply, native.reply);
    assert.equal(wasm.bits.length, native.bits.length);
    const differing = wasm.bits.findIndex((bits, index) => bits !== native.bits[index]);
    assert.equal(differing, -1, `float ${differing} differs in ${JSON.stringify(request)}`);
    return { ...wasm.reply, bits: wasm.bits };
  };
}

/** Gives a digest of each variant's metrics and frames. */
export async function compareEveryView(ask, text) {
  const { variants, lab } = (await ask({ kind: "load", text })).outcome.scenario;
  assert.ok(variants.length > 0);
  const digests = {};
  for (const { name, run } of variants) {
    const { result, bits } = await ask({ kind: "compute", run });
    assert.ok(bits.length > 0);
    const hash = createHash("sha256").update(JSON.stringify(result.metrics)).update(bits);
    digests[name] = hash.digest("hex").slice(0, 16);
    const time_s = result.duration_s * 0.6;
    await ask({ kind: "close_up", run, time_s });
    if (["placement", "paging"].includes(lab))
      await ask({ kind: "explain_page", run, region: 0, cell: 0, time_s });
  }
  await ask({ kind: "compare", text });
  return digests;
}
