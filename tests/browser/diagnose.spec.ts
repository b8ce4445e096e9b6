import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import axe from "axe-core";
import { expect, test } from "./fixtures";
import { button, drop, fitsAPhone, goTo, headline, openPaused, violations } from "./workbench";

const part = (name: string) => readFileSync(`tests/fixtures/session/${name}.txt`, "utf8");
const SESSION = [
  `ops@box:~$ numactl -H\n${part("numactl")}`,
  `ops@box:~$ taskset -p 900\n${part("taskset")}`,
  `ops@box:~$ numastat -p 900\n${part("numastat-p")}`,
].join("");
const AWAY = "The threads of indexer (900) run on a different node from its memory";
const box = (page: Page) => page.getByLabel("Output of your commands");

async function paste(page: Page, text: string): Promise<void> {
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.keyboard.press("ControlOrMeta+v");
}

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

test("a pasted session gets its fix, which can be copied, and its link restores it", async ({
  page,
  context,
}) => {
  await openPaused(page, 5);
  await paste(page, SESSION);
  await expect(headline(page)).toHaveText(AWAY);
  await expect(page.getByRole("region", { name: "Parts that were read" })).toHaveText(
    "Recognised:numactltasksetnumastat",
  );
  await button(page.getByRole("region", { name: "Now, without a restart" }), "Copy the command")
    .first()
    .click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("sudo migratepages 900 1 0");

  await button(page, "Share").click();
  const other = await context.newPage();
  await other.goto(await page.getByLabel("Link", { exact: true }).inputValue());
  await expect(headline(other)).toHaveText(AWAY);
  await expect(box(other)).toHaveValue(SESSION);

  await other.evaluate(axe.source);
  expect(await violations(other)).toEqual([]);
  await other.setViewportSize({ width: 390, height: 800 });
  await fitsAPhone(other);
});

test("what it asks for next settles the answer, and Back and a reload keep the text", async ({ page }) => {
  await openPaused(page, 5);
  await goTo(page, "Diagnose");
  await box(page).fill(part("numastat-p"));
  await expect(headline(page)).toHaveText("This output is not enough to tell");
  await expect(page.getByRole("region", { name: "To learn more" })).toContainText("taskset -acp 900");
  await drop(page, "tests/fixtures/session/taskset.txt");
  await expect(box(page)).toHaveValue(/affinity mask/);
  await drop(page, "tests/fixtures/session/numactl.txt");
  await expect(headline(page)).toHaveText(AWAY);

  await goTo(page, "Page placement");
  await expect(box(page)).toBeHidden();
  await page.goBack();
  await expect(headline(page)).toHaveText(AWAY);
  await page.reload();
  await expect(headline(page)).toHaveText(AWAY);
});

test("GPUs are drawn on their nodes, each with its launch line, and pasted markup stays text", async ({
  page,
}) => {
  await page.goto("/#v=1&page=diagnose");
  await button(page, "See a made-up example").nth(1).click();
  const lines = page.getByRole("region", { name: "Commands for each device" }).getByRole("listitem");
  await expect(lines).toHaveText([
    /^GPU0, GPU1, mlx5_0Node 0.*--membind=0/,
    /^GPU2, GPU3, mlx5_1Node 1.*--membind=1/,
  ]);
  await box(page).fill(SESSION.replace("(indexer)", "(<b>x</b>)"));
  await expect(headline(page)).toHaveText(
    "The threads of <b>x</b> (900) run on a different node from its memory",
  );
  await page.getByText("Collect everything with one paste").click();
  await expect(page.locator(".diagnose-collect code")).toContainText("numa_maps");
});

test("a machine that is brought to a lab still gets its alarm", async ({ page }) => {
  await openPaused(page, 5);
  await drop(page, "host.txt", Buffer.from(part("numactl").replace(/(node 1 \w+:) \d+ MB/g, "$1 0 MB")));
  await expect(page.getByText("Node 1 has CPUs but no memory")).toBeVisible();
});

test("a pasted host goes on to a plan, and Back returns to its diagnosis", async ({ page }) => {
  await page.goto("./#v=1&page=diagnose");
  await box(page).fill(SESSION);
  await button(page, "Plan a deployment on this host").click();
  await expect(page.getByLabel("The host’s description")).toHaveValue(SESSION);
  await expect(page.locator("main .command").first()).toContainText("numactl");
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expect(page).toHaveURL(/page=plan&form_z=/);
  await page.goBack();
  await expect(box(page)).toHaveValue(SESSION);
});
