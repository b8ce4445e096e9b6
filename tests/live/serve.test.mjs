// `numalab serve`: its guards, and the Live page that it serves.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import axe from "axe-core";
import { numalab, root, scratchFolder } from "../corpus/support.mjs";
import { freePort, hasOneNode, openPage, SWEEPS, serve, serveOn, started, until } from "./support.mjs";

async function status(url, route, headers = {}, body = '{"kind":"ticks","after":0}') {
  const method = route.startsWith("/api/live") ? "POST" : "GET";
  const asking = request({ host: "127.0.0.1", port: new URL(url).port, path: route, method, headers });
  const [response] = await once(asking.end(method === "POST" ? body : undefined), "response");
  return response.resume().statusCode;
}

test("a wrong token, Host or Origin is refused, and no other file is served", async (context) => {
  const { url, token, ssh } = await serve(context);
  const authorization = `Bearer ${token}`;
  assert.match(ssh, /^ssh -N -L (\d+):127\.0\.0\.1:\1 /);
  for (const [route, headers, expected] of [
    ["/api/live", { authorization }, 200],
    ["/api/live", { authorization, host: "localhost:8000", origin: "http://localhost:8000" }, 200],
    ["/api/live", {}, 401],
    ["/api/window", { authorization: `${authorization.slice(0, -1)}x` }, 401],
    ["/api/live", { authorization, host: "localhost.example" }, 403],
    ["/api/live", { authorization, origin: "http://localhost:1" }, 403],
    ["/api/live", { authorization, origin: "null" }, 403],
    ["/", { host: "rebound.example" }, 403],
    ["/", {}, 200],
    ["/metrics", {}, 404],
    ["/../Cargo.toml", {}, 404],
    ["/api/window", { authorization }, 409],
  ])
    assert.equal(await status(url, route, headers), expected, `${route} ${JSON.stringify(headers)}`);
  assert.equal(await status(url, "/api/live", { authorization }, "{"), 400);
});

test("clients that never finish are dropped, and the server goes on", async (context) => {
  const { url } = await serve(context);
  const stalled = Array.from({ length: 40 }, () =>
    connect(new URL(url).port, "127.0.0.1")
      .on("error", () => {})
      .resume(),
  );
  for (const socket of stalled) socket.write("GET / HT");
  await until("the server to hang up", () => stalled.every((socket) => socket.destroyed));
  assert.equal(await status(url, "/"), 200);
});

test("clients that stop reading a download do not keep out one with the token", async (context) => {
  const { url, token } = await serve(context);
  const engine = readdirSync(path.join(root, "dist/assets")).find((name) => name.endsWith(".wasm"));
  const { port } = new URL(url);
  // More than the server keeps open. A download may take two minutes, which is longer than this test waits.
  const stalled = Array.from({ length: 200 }, () => connect(port, "127.0.0.1").on("error", () => {}));
  context.after(() => {
    for (const socket of stalled) socket.destroy();
  });
  for (const socket of stalled)
    socket.write(`GET /assets/${engine} HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\n\r\n`);
  await until(
    "the downloads to stall",
    () => stalled.filter((socket) => socket.readableLength > 1000).length >= 32,
  );
  const answer = status(url, "/api/live", { authorization: `Bearer ${token}` });
  assert.equal(await Promise.race([answer, sleep(30_000, "kept out", { ref: false })]), 200);
});

test("an admin watches, rewinds, loses the connection, and asks what if", async (context) => {
  const { url, child } = await serve(context);
  const { page, button, crashes } = await openPage(context, url);
  await page.getByText(`${os.cpus().length} CPUs`).waitFor();
  assert.doesNotMatch(page.url(), /token/);

  await button("Run a demo load").click();
  await page.getByText(/\d samples in this reading/).waitFor();
  if (hasOneNode) await button("This host").click();
  await page.getByRole("region", { name: "From the samples" }).getByText("modelled").last().waitFor();
  await page.evaluate(axe.source);
  assert.deepEqual(
    (await page.evaluate("axe.run()")).violations.map(({ id, nodes }) => `${id} ${nodes[0].html}`),
    [],
  );

  await page.getByRole("slider", { name: "Time" }).click({ position: { x: 1, y: 20 } });
  await page.getByRole("heading", { name: "Follow a process" }).waitFor();
  for (
    let steps = 0;
    !(await button("A file").isVisible()) || (await button("A file").isDisabled());
    steps++
  ) {
    assert.ok(steps < 30);
    await button("Step forward").click();
  }
  const offered = (await page.getByText("Send the minute to").innerText()).match(/([\d,]+) samples/)[1];
  const [download] = await Promise.all([page.waitForEvent("download"), button("A file").click()]);
  const sent = JSON.parse(numalab("inspect", "--json", await download.path()).stdout).samples;
  assert.equal(sent, Number(offered.replaceAll(",", "")), "a rewound window ends where it says");
  await button("Back to now").click();

  await page.route("**/api/**", (route) => route.abort());
  await page.getByText("The server does not answer").waitFor();
  await page.unroute("**/api/**");
  await page.getByText("The server does not answer").waitFor({ state: "detached" });
  assert.equal(await page.locator(".gap").count(), 0, "what was missed is fetched");
  child.kill("SIGSTOP");
  await sleep(4500);
  child.kill("SIGCONT");
  await page.locator(".gap").waitFor();

  await page.getByLabel("Keep sending new samples").check();
  const whatIf = page.getByRole("region", { name: "What if?" });
  assert.equal(await whatIf.getByRole("button", { name: /VM mapping|Persistence/ }).count(), 0);
  await whatIf.getByRole("button", { name: "Page placement" }).click();
  const trace = () => page.evaluate(() => history.state.text.match(/demo load at [\d:]+/)?.[0]);
  const [first, steps] = [await until("the window", trace), await page.evaluate(() => history.length)];
  await until("a later window", async () => (await trace()) !== first);
  assert.equal(await page.evaluate(() => history.length), steps, "feeding adds no steps to undo");
  await page.locator(".pane").first().waitFor();
  assert.deepEqual(crashes, []);
});

test("a page says that its server is gone, and goes on with its ticks after each restart", async (context) => {
  const port = await freePort();
  let server = await serveOn(context, port, "--interval", "0.3");
  const { page, crashes } = await openPage(context, server.url);
  const tag = (text) => page.locator(".host-line").getByText(text, { exact: true }).waitFor();
  const ages = page.getByRole("region", { name: "Largest processes" }).locator("tbody td:last-child").first();
  const oldestTick = async () => {
    await page.getByRole("button", { name: "Step back" }).click();
    await page.keyboard.press("Home");
    const time = await page.locator(".player output").innerText();
    await page.getByRole("button", { name: "Back to now" }).click();
    return time;
  };
  await tag("live");
  assert.match(page.url(), /#v=1&page=live$/);
  const first = await oldestTick();
  const inAnotherTab = async (url) => {
    const other = await page.context().newPage();
    await other.goto(url);
    await other.locator(".host-line").waitFor();
    await other.close();
  };
  for (const open of [(url) => page.goto(url), inAnotherTab]) {
    server.child.kill("SIGKILL");
    await tag("disconnected");
    const age = await ages.innerText();
    await until("the figures to age", async () => (await ages.innerText()) !== age);
    server = await serveOn(context, port, "--interval", "0.3");
    await page.getByText("prints a new address").waitFor();
    await open(server.url);
    await tag("live");
    assert.doesNotMatch(page.url(), /token/);
    assert.equal(await oldestTick(), first);
  }
  await page.reload();
  await tag("live");
  assert.deepEqual(crashes, []);
});

test("choosing the followed process again leaves it as it is", async (context) => {
  const { url, token } = await serve(context, "--interval", "0.2");
  const ask = async (body) => {
    const options = {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(body),
    };
    return (await fetch(new URL("/api/live", url), options)).json();
  };
  const newest = async (after = 0) => (await ask({ kind: "ticks", after })).ticks.at(-1);
  await ask({ kind: "demo" });
  const { pid } = await until("the demo load", async () => (await newest()).process);
  await ask({ kind: "watch", pid });
  const { sequence } = await newest();
  const { process } = await until("a later tick", () => newest(sequence + 1));
  assert.deepEqual([process.pid, process.is_demo, process.has_exited], [pid, true, false]);
});

async function followSweeps(context) {
  const { url } = await serve(context);
  const opened = await openPage(context, url);
  const program = started(context, process.execPath, ["-e", SWEEPS]);
  await opened.page.getByLabel("Process id").fill(String(program.pid));
  await opened.button("Follow").click();
  await opened.page.getByText(/[1-9]\d* samples (of CPU time|in this reading)/).waitFor();
  return { ...opened, program };
}

test("on one node, the chosen process moves on a modelled server", { skip: !hasOneNode }, async (context) => {
  const { page, button, crashes } = await followSweeps(context);
  const nodes = page.getByRole("region", { name: "Nodes" });
  await nodes.getByText("modelled", { exact: true }).waitFor();
  await nodes.getByText("spreads the threads over two nodes").waitFor();
  const hasTraffic = (canvas) =>
    canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
  await until("traffic on the link", () => nodes.locator("canvas.traffic").evaluate(hasTraffic));
  await page.getByRole("heading", { level: 1, name: /^On two sockets, / }).waitFor();
  await page.getByRole("region", { name: "On the modelled server" }).waitFor();
  await button("This host").click();
  await page.getByRole("heading", { level: 1, name: /^One node/ }).waitFor();
  await nodes.getByText("measured", { exact: true }).waitFor();
  assert.equal(await nodes.locator("canvas.traffic").evaluate(hasTraffic), false);
  assert.deepEqual(crashes, []);
});

test("the served page records a process, also past its end, and opens and saves that", async (context) => {
  const { page, button, crashes, program } = await followSweeps(context);
  await button("Record").click();
  const stop = page.getByRole("button", { name: /^Stop and open/ });
  await stop.waitFor();
  await sleep(2000);
  program.kill();
  await page.getByText("has exited").first().waitFor();
  await stop.click();
  await page.getByRole("region", { name: "What this trace can tell" }).waitFor();
  const [download] = await Promise.all([page.waitForEvent("download"), button("Save the recording").click()]);
  const saved = JSON.parse(numalab("inspect", "--json", await download.path()).stdout);
  assert.equal(saved.format, "perf.data");
  assert.ok(saved.samples_with_address > 0);
  assert.deepEqual(crashes, []);
});

test("a wrong token is explained, and what `live --json` printed plays", async (context) => {
  const { url } = await serve(context);
  const { page, crashes } = await openPage(context, `${url}0`);
  await page.getByText("The token is missing or wrong").waitFor();
  await (await openPage(context, new URL(url).origin)).page
    .getByText("The token is missing or wrong")
    .waitFor();
  const file = path.join(scratchFolder(), "night.jsonl");
  writeFileSync(file, numalab("live", "--json", "--count", "3", "--interval", "0.2").stdout.slice(0, -30));
  await page.locator(".masthead input[type=file]").setInputFiles(file);
  await page.getByText("cut off or damaged: 1, from line 3").waitFor();
  await page.locator(".host-line").getByText("recording").waitFor();
  assert.deepEqual(crashes, []);
});
