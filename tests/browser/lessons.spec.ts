import { readdirSync, readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import axe from "axe-core";
import { atStep, lessonPanel, openLesson, saved } from "./classroom";
import { expectToFitProjectors, watchCanvases } from "./fit";
import { expect, test } from "./fixtures";
import { button, drop, fitsAPhone, goTo, headline, openPaused, pane, violations } from "./workbench";

const FROZEN = readFileSync("tests/fixtures/classroom/lesson-version-1.toml", "utf8");

/** Says whether the choice was right, after checking that the page says the same. */
async function predict(page: Page, choice: number): Promise<number> {
  const choices = page.locator(".lesson .choice");
  await expect(page.locator(".veil-note")).toBeVisible();
  await expect(page.locator(".dock, .inspector, .headline p")).toHaveCount(0);
  await choices.nth(choice).click();
  await expect(page.locator(".choice[data-mark=right]")).toHaveCount(1);
  const right = await choices.evaluateAll((all) => all.findIndex((each) => each.dataset.mark === "right"));
  await expect(lessonPanel(page)).toContainText(right === choice ? "You were right." : "Not this time.");
  await expect(page.locator(".dock")).toBeVisible();
  return right;
}

for (const file of readdirSync("scenarios/lessons")) {
  const id = file.replace(/^\d+-|\.toml$/g, "");
  const steps = readFileSync(`scenarios/lessons/${file}`, "utf8")
    .split(/^\[\[steps\]\]$/m)
    .slice(1);
  test(`the lesson ${id} can be gone through with right and wrong answers, and each step fits a projector`, async ({
    page,
  }) => {
    await page.emulateMedia({ reducedMotion: "reduce" });
    await watchCanvases(page);
    await page.addInitScript(() => localStorage.setItem("numalab.projector", "true"));
    await openLesson(page, id);
    const panel = lessonPanel(page);
    for (const [at, step] of steps.entries()) {
      await atStep(page, at + 1);
      await expectToFitProjectors(page, `step ${at + 1}`);
      if (step.includes("[steps.predict]")) {
        const right = await predict(page, 0);
        await expectToFitProjectors(page, `step ${at + 1}, after the vote`);
        if (steps.findIndex((each) => each.includes("[steps.predict]")) === at) {
          await expect(page).toHaveURL(new RegExp(`step=${at + 1}`));
          await page.reload();
          await predict(page, right === 0 ? 1 : right);
        }
      }
      if (step.includes("[steps.goal]")) {
        await expect(panel.locator(".task[aria-busy=false]")).toContainText("not yet");
        await expect(panel).not.toContainText("Goal met.");
        await panel.getByText("A hint").click();
        await expectToFitProjectors(page, `step ${at + 1}, with its hint`);
        await button(panel, "Show a solution").click();
        await expect(panel).toContainText("Goal met.");
        await expectToFitProjectors(page, `step ${at + 1}, with its goal met`);
      }
      if (/^select = /m.test(step))
        await expect(page.locator(".inspector .selected")).toContainText(/Placed|Spilled/);
      expect(await panel.locator(".from-run").allTextContents()).not.toContain("unknown");
      await expect(page.getByRole("alert")).toHaveCount(0);
      await button(panel, at + 1 === steps.length ? "Finish" : "Next").click();
    }
    await goTo(page, "Lessons");
    await expect(page.locator(".shelf-card", { hasText: "Finished" })).toHaveCount(1);
  });
}

test("a first visit is offered the tour, once", async ({ page }) => {
  await page.goto("./");
  await page.getByRole("button", { name: "one-minute tour" }).click();
  await atStep(page, 1);
  await lessonPanel(page)
    .locator(".term", { hasText: /^node$/ })
    .first()
    .click();
  await expect(page.locator(".tooltip", { hasText: "A group of cores" })).toBeVisible();
  await button(page, "Leave the lesson").click();
  await page.goto("./");
  await expect(pane(page, 1)).toBeVisible();
  await expect(page.getByRole("button", { name: "one-minute tour" })).toHaveCount(0);
});

test("a teacher's own lesson opens from a file and from its link, and its markup stays text", async ({
  page,
  context,
  baseURL,
}) => {
  const elsewhere: string[] = [];
  context.on(
    "request",
    (request) => request.url().startsWith(baseURL ?? "") || elsewhere.push(request.url()),
  );
  const markup = "<img src=//example.invalid/a onerror=document.title='run'>";
  const scene = `set = { title = "${markup}", note = "${markup}" }\nvariants = [{ name = "interleave", label = "${markup}" }]\nscenario =`;
  const own = FROZEN.replace(/A frozen lesson|the mean|Which waits less\?|A word of/g, markup).replace(
    "scenario =",
    scene,
  );
  await page.goto("./#v=1&page=lessons");
  expect(String(await saved(page, () => button(page, "Save a copy of Parity").click()))).toContain(
    'title = "Parity"',
  );
  await drop(page, "own.toml", Buffer.from(`\ufeff${own.replaceAll("\n", "\r\n")}`));
  await atStep(page, 1);
  await button(page, "Share").click();
  const link = await page.getByRole("textbox", { name: "Link", exact: true }).inputValue();

  const student = await context.newPage();
  await student.goto(link);
  await button(student, "Reveal").click();
  await expect(lessonPanel(student).locator("strong")).toHaveText(markup);
  await expect(headline(student)).toContainText(markup);
  expect([await student.title(), await student.locator("img").count(), elsewhere]).toEqual([
    "numalab",
    0,
    [],
  ]);

  await student.goto(link.replace(/(lesson_z=.{40}).{9}/, "$1"));
  await expect(student.getByRole("alert")).toContainText("The link is damaged.");
  await student.goto(link.replace("v=1", "v=2"));
  await expect(student.getByRole("alert")).toContainText("newer numalab");
  await student.goto(link.replace(/engine=.*/, "engine=9.0.0"));
  await expect(student.getByText("made with numalab 9.0.0")).toBeVisible();
  await drop(student, "broken.toml", Buffer.from(FROZEN.replace("point =", "piont =")));
  await expect(student.getByRole("alert")).toContainText(/Line 15.*Did you mean point/);
});

for (const theme of ["light", "dark", "projector"]) {
  test(`axe finds nothing in the classroom's screens: ${theme}`, async ({ page }) => {
    await page.emulateMedia({ colorScheme: theme === "light" ? "light" : "dark", reducedMotion: "reduce" });
    await openLesson(page, "local-and-remote", 3);
    if (theme === "projector") await page.keyboard.press("p");
    await page.evaluate(axe.source);
    const check = async () => expect(await violations(page)).toEqual([]);
    await check();
    await page.locator(".choice").first().click();
    await check();
    await button(page, "Tables and export").click();
    await page.getByRole("button", { name: /^Pane 1.*as Table/ }).click();
    await check();
    await page.keyboard.press("Escape");
    await openLesson(page, "replacement", 5);
    await button(page, "Edit the script").click();
    await page.getByText("What a script can use").click();
    await check();
    await goTo(page, "Lessons");
    await page.getByRole("button", { name: /^Homework/ }).waitFor();
    await check();
    await page.getByRole("button", { name: /^Homework/ }).click();
    await button(page, "Practice").click();
    await button(page, "Check").click();
    await page.getByText("Worked answer", { exact: true }).first().click();
    await check();
    await page.setViewportSize({ width: 390, height: 844 });
    await fitsAPhone(page);
    await openLesson(page, "local-and-remote", 5);
    await fitsAPhone(page);
  });
}

test("a student's own LRU meets its goal, and goes with them to the next step and back", async ({ page }) => {
  await openLesson(page, "replacement", 5);
  const panel = lessonPanel(page);
  await button(page, "Edit the script").click();
  await page
    .getByRole("textbox", { name: "Script" })
    .fill(readFileSync("scenarios/scripts/paging/lru.rhai", "utf8"));
  await page.keyboard.press("Control+Enter");
  await expect(panel).toContainText("Goal met.");
  await button(panel, "Next").click();
  await atStep(page, 6);
  await expect(page.locator(".headline")).toContainText("tie");
  await button(panel, "Back").click();
  await expect(panel).toContainText("Goal met.");
});

test("a step that pauses the scene before it shows the figures of its own moment", async ({ page }) => {
  await openLesson(page, "replacement", 2);
  await button(lessonPanel(page), "Reveal").click();
  await expect(button(page, "Pause")).toBeVisible();
  await button(lessonPanel(page), "Next").click();
  await expect(page.locator(".figures > :first-child strong")).toHaveText(["9", "10"]);
});

test("Back leaves a lesson for the list, and Forward returns to its unanswered vote", async ({ page }) => {
  await openPaused(page, 5);
  await goTo(page, "Lessons");
  await expect(page).toHaveURL(/page=lessons/);
  await page
    .getByRole("button", { name: /First touch/ })
    .first()
    .click();
  await atStep(page, 1);
  await page.keyboard.press("PageDown");
  await atStep(page, 2);
  await expect(headline(page)).toHaveText("What will happen?");
  await page.goBack();
  await expect(headline(page)).toHaveText("Lessons");
  await page.goForward();
  await atStep(page, 2);
  await expect(headline(page)).toHaveText("What will happen?");
  await page.goBack();
  await expect(headline(page)).toHaveText("Lessons");
  await goTo(page, "Page placement");
  await expect(headline(page)).toContainText(/^Carrefour .*×/);
  await expect(lessonPanel(page)).toBeHidden();
});
