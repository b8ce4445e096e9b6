// The memory controller lab, as a user meets it.
import type { Locator, Page } from "@playwright/test";
import axe from "axe-core";
import { expect, test } from "./fixtures";
import { button, headline, inspector, pane, settled, violations } from "./workbench";

async function open(page: Page, link: string): Promise<void> {
  await page.goto(`./#v=1&${link}`);
  await settled(page);
}

const program = (within: Locator, name: string) =>
  within.getByRole("list", { name: "Slowdowns" }).getByRole("listitem").filter({ hasText: name });
const slowdown = async (within: Locator, name: string) =>
  Number.parseFloat(await program(within, name).locator("strong").innerText());

test("a placement node's controller opens, a stream starves its neighbour, and BLISS brings fairness back", async ({
  page,
}) => {
  await open(page, "s=streamcluster&t=10");
  await pane(page, 1)
    .getByRole("button", { name: /^Node 0/ })
    .first()
    .press("Enter");
  await button(inspector(page), "Look inside its controller").click();
  await expect(headline(page)).toContainText(/The channel carries|From node/);
  await expect(inspector(page)).toContainText(/controller is \d+% busy, and requests wait \d+ ns/);
  const first = pane(page, 1);
  await expect(first.getByRole("button", { name: /^16 banks, and [1-9]\d* waiting request/ })).toBeVisible();
  await expect(inspector(page).getByText(/^From node \d$/)).toHaveCount(4);
  await expect(inspector(page)).toContainText(/its GB\/s differ.*A stream starves its neighbours/);

  await page.getByRole("combobox", { name: "Scenario" }).selectOption("interference");
  await expect(headline(page)).toContainText(/The mean slowdown is \d+% lower under FCFS than/);
  await button(page, "Remove FCFS").click();
  await expect(headline(page)).toContainText(/The mean slowdown is \d+% lower under BLISS than/);
  await button(page, "Remove BLISS").click();
  await expect(headline(page)).toContainText("“Random” suffers most");
  await page.keyboard.press("End");
  await expect(first).toContainText("whole run");
  await expect
    .poll(async () => (await slowdown(first, "Random")) / (await slowdown(first, "Streaming 1")))
    .toBeGreaterThan(2);
  const starved = await slowdown(first, "Random");
  await first.locator("[data-pick]").last().click();
  await expect(inspector(page)).toContainText(/It asks for row \d+ of bank \d+, and has waited/);

  await first.getByRole("button", { name: "Scheduler:" }).click();
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^BLISS/ })
    .click();
  await expect(program(first, "Streaming 1")).toContainText("blacklisted");
  await expect.poll(() => slowdown(first, "Random")).toBeLessThan(0.8 * starved);
  await page.evaluate(axe.source);
  expect(await violations(page)).toEqual([]);
});

test("a click on a command names its constraint, and an impossible timing is refused with its reason", async ({
  page,
}) => {
  await open(page, "s=row-buffer&t=60");
  await pane(page, 1).locator('[data-pick="command.39"]').click();
  await expect(inspector(page)).toContainText("It waited for tRAS, 39 clocks after the command at clock 0.");

  await button(page, "Edit").click();
  await page.getByRole("tab", { name: "Channel" }).click();
  await page.getByLabel("tRAS").fill("5");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText(/tras.*a row cannot close before it has opened/);
});

test("the rings carry flits, and the load curve stands beside the placement lab's", async ({ page }) => {
  await open(page, "s=rings&t=0.000015");
  await expect(pane(page, 2)).toContainText(/[1-9]\d* flits on the rings/);
  await expect(inspector(page)).toContainText("Scheduler: FR-FCFS");
  await button(page, "Load").click();
  await expect(pane(page, 1)).toContainText(/This workload.*Placement lab/);
});
