import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import axe from "axe-core";
import { expect, test } from "./fixtures";
import {
  button,
  drop,
  fitsAPhone,
  goTo,
  headline,
  inspector,
  openPaused,
  settled,
  violations,
} from "./workbench";

const DATABASE = readFileSync("public/samples/database.perf.data.gz");

const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const findings = (page: Page) => page.getByRole("complementary", { name: "Findings" });
const firstRow = (page: Page) => region(page, "Busiest data and code").getByRole("row").nth(1);
const exact = (page: Page) => expect(page.locator(".explore[data-exact=true]")).toBeVisible();

async function openExplorer(page: Page): Promise<void> {
  await page.goto("./#v=1&s=streamcluster&page=traces");
  await expect(headline(page)).toHaveText("Is memory placement your problem?");
}

async function openDatabase(page: Page): Promise<void> {
  await openExplorer(page);
  await page.getByRole("button", { name: /^A database on two sockets/ }).click();
  await expect(headline(page)).toHaveText("Try Interleave");
  await exact(page);
}

/** Drags over a panel's brush, between shares of its width and height. */
async function drag(page: Page, panel: string, from: number[], to: number[]): Promise<void> {
  const box = await region(page, panel).locator(".overlay").boundingBox();
  const at = ([across, down]: number[]) => [box.x + box.width * across, box.y + box.height * down] as const;
  await page.mouse.move(...at(from));
  await page.mouse.down();
  await page.mouse.move(...at(to), { steps: 4 });
  await page.mouse.up();
}

async function savedReport(page: Page, anonymous: boolean): Promise<string> {
  await button(page, "Export a report").click();
  await page.getByRole("checkbox").setChecked(anonymous);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Save the report").click(),
  ]);
  return readFileSync(await download.path(), "utf8");
}

test("an engineer goes from a database host's perf.data to a checked change", async ({ page }) => {
  await test.step("gets a recipe, and is told to record again for a profile without addresses", async () => {
    await openExplorer(page);
    await expect(page.getByText("perf mem record")).toContainText(["--all-user", "-c 100003"]);
    await drop(page, "tests/fixtures/perf-data/no-addresses.perf.data");
    await expect(page.getByRole("alert")).toContainText("perf mem record");
  });

  const requests: string[] = [];
  await test.step("drops the file, and sees what it can tell", async () => {
    page.on("request", (request) => requests.push(request.url()));
    await drop(page, "db7.perf.data.gz", DATABASE);
    const quality = region(page, "What this trace can tell");
    await expect(quality).toContainText(/Lost samples\s*none.*threshold\s*30 cycles.*known node\s*100%/);
    await quality.getByText("What was assumed").click();
    await expect(quality.getByText("assumed one hop apart")).toBeVisible();
    await expect(page.getByText("Simulated, not measured")).toBeVisible();
  });

  await test.step("finds the slow period", async () => {
    await exact(page);
    const latency = async () => Number((await firstRow(page).innerText()).match(/(\d+) ns/)[1]);
    await drag(page, "Timeline", [0.02, 0.5], [0.2, 0.5]);
    await expect.poll(latency).toBeLessThan(130);
    await findings(page)
      .getByRole("button", { name: /^Memory is slow/ })
      .click();
    await expect(region(page, "Selection")).toContainText(/5\.\d s to 1\d\.\d s/);
    await expect.poll(latency).toBeGreaterThan(190);
  });

  await test.step("finds the causes, and the one that placement cannot fix", async () => {
    await expect(findings(page)).toContainText("Node 0 is full");
    await findings(page)
      .getByRole("button", { name: /controller is overloaded/ })
      .click();
    await expect(firstRow(page)).toContainText(/buffer_pool.*shared hugetlb.*node 0/);
    await firstRow(page).getByRole("button").click();
    await button(page, "Processes").click();
    await expect(region(page, "Busiest data and code").getByRole("row")).toHaveCount(9);
    await findings(page)
      .getByRole("button", { name: /Moving pages cannot fix that/ })
      .click();
    await expect(firstRow(page)).toContainText(/lock_table.*contended/);
  });

  const option = (name: RegExp) => region(page, "What if").getByRole("row", { name });
  await test.step("compares the options", async () => {
    await expect(headline(page)).toHaveText("Try Interleave");
    await button(page, "Decide").click();
    await expect(option(/^Interleave advised/)).toContainText(/\d+% to \d+%/);
    await expect(option(/^AutoNUMA/)).toContainText("Hugetlb pages never move");
    await expect(option(/^Confine/)).toContainText(/−\d+%/);
    await expect(region(page, "What if")).toContainText("No placement can bring latency below");
    const snapshot = readFileSync("tests/fixtures/counters/numastat.txt", "utf8").replace(
      "128896.00",
      "228896.00",
    );
    await drop(page, "memory.txt", Buffer.from(snapshot));
    await expect(option(/^Bind/)).toContainText("does not fit");
  });

  await test.step("gets commands for each launcher, with the way back", async () => {
    const launchers = {
      Shell: "numactl --interleave=all",
      systemd: "NUMAPolicy=interleave",
      Docker: "SYS_NICE",
      Kubernetes: "SYS_NICE",
      libvirt: "--mode interleave",
    };
    for (const [launcher, command] of Object.entries(launchers)) {
      await button(page, launcher).click();
      await expect(region(page, "To make it permanent")).toContainText(command);
      await expect(region(page, "To make it permanent")).toContainText(/undo/i);
    }
  });

  await test.step("sets a later trace beside the prediction, and reports", async () => {
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser"),
      button(page, "Choose a later trace").click(),
    ]);
    await chooser.setFiles("public/samples/database-after.perf.data.gz");
    await expect(region(page, "Before and after")).toContainText(
      /went from 1[78]\d ns to 1[23]\d ns. The prediction/,
    );
    await expect(page.getByRole("columnheader", { name: "Predicted, modelled" })).toBeVisible();
    expect(await savedReport(page, false)).toMatch(
      /buffer_pool.*The prediction|The prediction.*buffer_pool/s,
    );
    expect(await savedReport(page, true)).not.toMatch(/buffer_pool|db7|database|0x7f/);
  });
  // A browser with a window fetches the tab's icon again whenever the address changes.
  const ownFile = /^blob:|\/assets\/|\/icon\.svg$/;
  expect(requests.filter((url) => !ownFile.test(url))).toEqual([]);
});

test("all views narrow one selection, which a link restores and a lab takes", async ({ page }) => {
  await openDatabase(page);
  const selection = region(page, "Selection");
  await button(page, "Mappings").click();
  await button(region(page, "Traffic at this moment"), "Node 0").click();
  await button(region(page, "Latency by data source"), "Remote memory").click();
  await expect(firstRow(page).getByRole("cell").nth(1)).toHaveText("100%");
  await drag(page, "Pages over time", [0.3, 0.4], [0.6, 0.9]);
  await expect(selection).toContainText(/s to .*pages from 0x.*Served by node 0.*Remote memory/);
  await exact(page);
  const before = await selection.innerText();
  await expect(page).toHaveURL(/only=from_s/);
  await page.reload();
  await expect(selection).toHaveText(before, { useInnerText: true });

  await page.getByLabel("Selection", { exact: true }).getByRole("button", { name: "Remote paging" }).click();
  await settled(page);
  await expect(inspector(page)).toContainText("database.perf.data.gz");
  await page.goBack();
  await expect(selection).toHaveText(before, { useInnerText: true });
  await page.keyboard.press("Escape");
  await expect(selection).toContainText("drag on the timeline");
});

test("counters play on the stage, and a snapshot is diagnosed", async ({ page }) => {
  await openPaused(page, 5);
  await drop(page, "tests/fixtures/counters/pcm.csv");
  await expect(page.getByRole("row", { name: /^Memory read/ })).toContainText(/30(\.0)? GB\/s.*2 GB\/s/);
  const dots = () =>
    page.locator("canvas.traffic").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  await expect.poll(dots).not.toBe(await dots());
  await drop(page, "tests/fixtures/counters/numastat.txt");
  await page.getByText("The figures that were read").click();
  await expect(page.getByRole("row", { name: /^Huge/ })).toContainText("120 GiB");
  await goTo(page, "Page placement");
  await settled(page);
});

test("a table with unclear names asks for its columns, and names stay text", async ({ page }) => {
  const rows = [1, 2, 3, 4].map((at) => `${at};${at % 2};0x${at}000\n`);
  await openExplorer(page);
  await drop(page, "<b>mine.csv", Buffer.from(`<i>when</i>;who;where\n${rows.join("")}`));
  for (const [name, label] of Object.entries({ "<i>when</i>": "Time, s", who: "Thread", where: "Address" }))
    await page.getByRole("combobox", { name }).selectOption({ label });
  await button(page, "Read the table").click();
  await expect(findings(page)).toContainText(/Duration\s*3(\.0+)? s/);
  await expect(page.getByRole("combobox", { name: "File" })).toContainText("<b>mine.csv");
  await expect(headline(page)).toHaveText("Cannot tell");
  await button(page, "Columns").click();
  await page.getByRole("combobox", { name: "<i>when</i>" }).selectOption({ label: "Time, ms" });
  await button(page, "Read the table").click();
  await expect(findings(page)).toContainText(/Duration\s*3(\.0+)? ms/);
});

test("axe finds nothing in the explorer, and a phone needs no sideways scrolling", async ({ page }) => {
  await openDatabase(page);
  await page.evaluate(axe.source);
  expect(await violations(page)).toEqual([]);
  await page.setViewportSize({ width: 390, height: 844 });
  await button(page, "Dark theme").click();
  await fitsAPhone(page);
  await button(page, "Decide").click();
  expect(await violations(page)).toEqual([]);
  await fitsAPhone(page);
});

test("of several traces the largest is shown, damage is in plain sight, and undo closes it", async ({
  page,
}) => {
  await openExplorer(page);
  await drop(page, "public/samples/autonuma.numactl.txt");
  await expect(headline(page)).toHaveText("Is memory placement your problem?");
  const file = (name: string, buffer: Buffer) => ({ name, buffer, mimeType: "application/octet-stream" });
  await page
    .locator(".masthead input[type=file]")
    .setInputFiles([
      file("cut.gz", DATABASE.subarray(0, 300_000)),
      file("numa_balancing", Buffer.from("1\n")),
    ]);
  await expect(page.getByRole("status")).toContainText("set aside: numa_balancing");
  await expect(findings(page).getByRole("note").first()).toContainText("cut off");
  await expect(headline(page)).toHaveText("Cannot tell");
  await page.goBack();
  await expect(page.getByRole("combobox", { name: "File" })).toContainText("numa_balancing");
  await page.goBack();
  await expect(headline(page)).toHaveText("Is memory placement your problem?");
});
