// What the workbench states follows from the figures and settings beside it.
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, test } from "./fixtures";
import { button, drop, playhead, settled } from "./workbench";

/** Both panes' figure with this label, and the second's difference, read in one instant. */
const feet = (page: Page, label: string) =>
  page.locator(".panes").evaluate((panes, label) => {
    const cells = [...panes.querySelectorAll(".figures dt")]
      .filter((term) => term.textContent === label)
      .map((term) => term.nextElementSibling);
    return {
      values: cells.map((cell) => Number.parseFloat(cell?.querySelector("strong")?.textContent ?? "")),
      change: cells[1]?.querySelector(".change")?.textContent ?? null,
      wholeRuns: panes.textContent?.match(/whole run ·/g)?.length ?? 0,
    };
  }, label);

test("a pane's difference is that of the figures on screen, from the start to the end", async ({ page }) => {
  await page.goto("./#v=1&s=raid&t=0.01");
  await settled(page);
  await button(page, "Play").click();
  await page.keyboard.press("+");
  const seen = new Set<number>();
  while (!seen.has(2)) {
    const { values, change, wholeRuns } = await feet(page, "Time per fault");
    const [baseline = 0, own = 0] = values;
    const pct = Math.round(Math.abs(100 * (own / baseline - 1)));
    const expected = wholeRuns === 1 || !pct ? null : `${own < baseline ? "−" : "+"}${pct}%`;
    expect(values).toHaveLength(2);
    expect(change, `${own} against ${baseline}`).toBe(expected);
    seen.add(wholeRuns);
  }
});

test("the scenario bar shows and changes the period in force", async ({ page }) => {
  await page.goto("./#v=1&s=list&t=0");
  await settled(page);
  const text = readFileSync("scenarios/coherence/stall.toml", "utf8").replace(
    "[rack]",
    "events = [{ at_s = 0.001, set = { runtime.period_us = 700 } }]\n[rack]",
  );
  await drop(page, "changed.toml", Buffer.from(text));
  await expect(page.getByRole("combobox", { name: "Scenario" })).toHaveValue("stall");
  await settled(page);
  const period = page.getByRole("combobox", { name: "Period" });
  const shown = period.locator("option:checked");
  await page.keyboard.press("End");
  await expect(shown).toHaveText("700 µs");
  await period.selectOption({ label: "500 µs" });
  await expect(shown).toHaveText("500 µs");
  await period.blur();
  await page.keyboard.press("Home");
  await expect.poll(() => playhead(page)).toBeLessThan(0.001);
  await expect(shown).not.toHaveText(/^[57]00 µs$/);
});

test("the work's menu shows and changes a variant's own value", async ({ page }) => {
  await page.goto("./#v=1&s=list&t=0");
  await settled(page);
  const text = readFileSync("scenarios/coherence/flush-overhead.toml", "utf8");
  const withOwnSize = text.replace(/^show = .*$/m, 'show = ["bi-4mib", "bi-64mib"]');
  await drop(page, "own.toml", Buffer.from(withOwnSize));
  await expect(page.getByRole("combobox", { name: "Scenario" })).toHaveValue("flush-overhead");
  await button(page, "Settings of the work").click();
  const size = page.getByRole("dialog").getByLabel(/^Working set/);
  await expect(size).toHaveValue("4096");
  await expect(page.getByRole("dialog")).toContainText("It differs in pane 2: 65536 KiB.");
  await size.fill("2048");
  await size.press("Enter");
  await expect.poll(() => page.evaluate("history.state.text")).toMatch(/"workload.working_set_kib" = 2048/);
  await expect(size).toHaveValue("2048");
});

test("Share gives the link of the page on screen", async ({ page }) => {
  for (const name of ["live", "trial", "claims"]) {
    await page.goto(`./#v=1&page=${name}`);
    await button(page, "Share").click();
    await expect(page.getByLabel("Link", { exact: true })).toHaveValue(
      new RegExp(`#v=1&page=${name}&engine=`),
    );
    await page.keyboard.press("Escape");
  }
});
