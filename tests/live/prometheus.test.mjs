// A real Prometheus scrapes two exporters, and the app plays a range back.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../corpus/support.mjs";
import { freePort, openPage, serve, started, until } from "./support.mjs";

test("Prometheus keeps two hosts, and the app plays one of them", async (context) => {
  const exporters = await Promise.all([0, 1].map(() => serve(context, "--metrics", "127.0.0.1:0")));
  const targets = exporters.map(({ metrics }) => new URL(metrics).host);
  const [folder, address] = [scratchFolder(), `127.0.0.1:${await freePort()}`];
  const config = {
    global: { scrape_interval: "1s" },
    // Kubernetes gives targets a label called `node`, and a host may be in two jobs.
    scrape_configs: ["numalab", "again"].map((job_name) => ({
      job_name,
      static_configs: [{ targets, labels: { node: "worker-7" } }],
    })),
  };
  writeFileSync(path.join(folder, "prometheus.yml"), JSON.stringify(config));
  const flags = [
    `--config.file=${folder}/prometheus.yml`,
    `--storage.tsdb.path=${folder}/data`,
    `--web.listen-address=${address}`,
  ];
  started(context, "prometheus", [...flags, "--log.level=error"]);
  await until("five scrapes of each", async () => {
    const query = encodeURIComponent(
      "count_over_time(numalab_node_memory_bytes{exported_node='0'}[1m]) >= 5",
    );
    return (
      (await (await fetch(`http://${address}/api/v1/query?query=${query}`)).json()).data.result.length === 4
    );
  });

  const input = await (await fetch(exporters[0].metrics)).text();
  const lint = spawnSync("promtool", ["check", "metrics"], { input, encoding: "utf8" });
  assert.deepEqual([lint.status, lint.stdout + lint.stderr], [0, ""]);

  const { page, button, crashes } = await openPage(context, exporters[0].url);
  await button("Other sources").click();
  const refused = async (server, ending, message) => {
    await page.getByLabel("Prometheus server").fill(server);
    await page.getByLabel("End time").fill(ending);
    await button("Find hosts").click();
    await page.getByRole("alert").getByText(message).waitFor();
  };
  await refused(`http://127.0.0.1:${await freePort()}`, "", "does not answer");
  await refused(new URL(exporters[0].url).origin, "", "does not look like Prometheus");
  await refused(`http://${address}`, "2020-01-01T00:00", "no numalab metrics in this range");

  await page.getByLabel("End time").fill("");
  await page.getByLabel("Span").first().selectOption("5 minutes");
  await button("Find hosts").click();
  await page.getByRole("combobox", { name: "Host" }).selectOption(targets[1]);
  await button("Play the range").click();
  await page.locator(".host-line").getByText("Prometheus").waitFor();
  await page.getByText(`${os.cpus().length} CPUs`).waitFor();
  assert.doesNotMatch(await page.locator("main").innerText(), /NaN/);
  const first = await page.locator(".player output").innerText();
  await until(
    "the playhead to move",
    async () => (await page.locator(".player output").innerText()) !== first,
  );
  await page.getByText(/^0 to [\d.]+ [MG]iB$/).waitFor();
  assert.deepEqual(crashes, []);
});
