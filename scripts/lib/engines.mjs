// The engine's API from Node, as WebAssembly and as the native binary, for comparing the two.
// Both give { request, close }; a request resolves to the reply and the bit patterns of its floats.

import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { nativeBinary } from "./rust.mjs";
import { wasmDir } from "./setup.mjs";

function checked(request, answer) {
  if (answer.reply.kind !== "failed") return answer;
  throw new Error(`the engine refused ${request.kind}: ${JSON.stringify(answer.reply.problem)}`);
}

/** `files` are attached in order, from number 0. `onSlice` is told, as each slice ends, whether more will follow. */
export async function wasmEngine({ files = [], sliceMs = 25, onSlice, program = "scripts" } = {}) {
  const { initSync, Session } = await import(pathToFileURL(path.join(wasmDir, `${program}.js`)));
  initSync({ module: readFileSync(path.join(wasmDir, `${program}_bg.wasm`)) });
  const session = new Session();
  for (const [number, file] of files.entries()) {
    const bytes = readFileSync(file);
    const read = (offset, into) => into.set(bytes.subarray(offset, offset + into.length));
    session.attach(number, { size: bytes.length, read });
  }
  return {
    async request(request) {
      for (;;) {
        const reply = JSON.parse(session.handle(JSON.stringify(request), sliceMs));
        onSlice?.(reply.kind === "pending");
        if (reply.kind === "pending") continue;
        return checked(request, { reply, bits: new Uint32Array(session.takeFloats().buffer) });
      }
    },
    close: () => session.free(),
  };
}

export function nativeEngine({ files = [], binary = nativeBinary } = {}) {
  const args = ["api", ...files.flatMap((file) => ["--attach", file])];
  const child = spawn(binary, args, { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async request(request) {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const { value, done } = await lines.next();
      if (done) throw new Error(`numalab api ended before it answered ${request.kind}`);
      const { reply, floats } = JSON.parse(value);
      return checked(request, { reply, bits: Uint32Array.from(floats) });
    },
    close: () => child.stdin.end(),
    pid: child.pid,
  };
}
