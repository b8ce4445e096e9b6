import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";

const TYPES = {
  html: "text/html",
  js: "text/javascript",
  css: "text/css",
  wasm: "application/wasm",
  svg: "image/svg+xml",
};

/** A plain static host, with the build in a folder. It counts what it would send compressed. */
export async function courseSite() {
  const sent = new Map<string, number>();
  const server = createServer(({ url = "" }, response) => {
    const name = url.replace(/^\/course\/week-1\/|\?.*/g, "") || "index.html";
    const body = readFileSync(`dist/${name}`);
    sent.set(name, gzipSync(body).length);
    response
      .setHeader("content-type", TYPES[name.split(".").at(-1) ?? ""] ?? "application/octet-stream")
      .end(body);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/course/week-1/`, sent, close };
}
