import { atStep, lessonPanel, openLesson, reach, saved } from "./classroom";
import { courseSite } from "./courseSite";
import { expect, test } from "./fixtures";
import { button, drop, headline, inspector, openPaused, pane } from "./workbench";

test("an embedded scene has its stage and player, and no menus", async ({ page }) => {
  await openPaused(page, 10);
  await button(page, "Share").click();
  const html = await page.getByRole("textbox", { name: "Embedding" }).inputValue();
  await page.route("**/course.html", (route) =>
    route.fulfill({ contentType: "text/html", body: `<link rel="icon" href="icon.svg">${html}` }),
  );
  await page.goto("./course.html");
  const frame = page.frameLocator("iframe");
  await expect(frame.getByText("10.0 s of")).toBeVisible();
  await expect(frame.getByRole("link", { name: "Open in numalab" })).toBeVisible();
  await expect(frame.getByRole("navigation")).toHaveCount(0);
});

test.describe("after one visit", () => {
  test.use({ serviceWorkers: "allow", reducedMotion: "reduce", viewport: { width: 1280, height: 720 } });

  test("a lecture and its homework need no network and no pointer", async ({ page }) => {
    const { url, close } = await courseSite();
    await page.goto(`${url}#v=1&page=lessons`);
    await expect(page.getByText("works without a network")).toBeVisible({ timeout: 60_000 });
    close();
    const press = (key: string) => page.keyboard.press(key);
    const open = async (lesson: string, step: number) => {
      await page.goto(`${url}#v=1&lesson=${lesson}&step=${step}`);
      await atStep(page, step);
    };
    const choose = (words: string) => reach(page, page.locator(".choice", { hasText: words }));
    await page.goto("about:blank");

    await test.step("a local and a remote access, with a clicker", async () => {
      await open("local-and-remote", 2);
      await press("p");
      expect(
        await page.evaluate(() => Number.parseFloat(getComputedStyle(document.body).fontSize)),
      ).toBeGreaterThanOrEqual(18);
      const story = page.locator(".request-story");
      await press("PageDown");
      await expect(story).toContainText("Thread 0 writes page 1: local, 90 ns");
      await press("PageUp");
      await expect(story).toContainText("writes page 0");
      await press("End");
      await press("PageDown");
      await choose("150 ns");
      await expect(story).toContainText("Thread 1 reads page 1: remote, 150 ns");
    });

    await test.step("the class votes on a fix", async () => {
      await open("congestion", 3);
      await expect(page.locator(".pane.covered")).toContainText("Interleave");
      await press("PageDown");
      await expect(headline(page)).toContainText("Interleave");
    });

    await test.step("a thread moves, and both futures stay", async () => {
      await open("autonuma", 3);
      await reach(page, button(pane(page, 1), "Node 0"));
      await reach(page, inspector(page).locator("summary", { hasText: "Threads" }));
      await reach(page, button(inspector(page), "Thread 0"));
      await reach(page, button(inspector(page), "Move to node 2"));
      await expect(lessonPanel(page)).toContainText("Goal met.");
      await expect(page.locator(".dock")).toContainText("without this change");
    });

    await test.step("why a page was copied, and huge pages", async () => {
      await open("carrefour", 2);
      await expect(inspector(page)).toContainText("Copied to");
      await open("huge-pages", 2);
      await choose("About a quarter");
      await expect(lessonPanel(page)).toContainText("You were right.");
    });

    await test.step("a preview of the other labs, a script and a trace", async () => {
      await open("stale-caches", 2);
      await open("parity", 4);
      await open("replacement", 5);
      await expect(button(pane(page, 2), "Edit the script")).toBeVisible();
      await open("reading-a-trace", 1);
      await expect(page.getByRole("complementary", { name: "Findings" })).toBeVisible();
    });

    await test.step("homework", async () => {
      await reach(page, page.getByRole("button", { name: /^Learn/ }));
      await expect(page.locator(".destinations :focus")).toBeVisible();
      await reach(page, button(page, "Lessons"));
      await reach(page, page.getByRole("button", { name: /^Homework/ }));
      await reach(page, page.getByLabel("Student id"), null);
      await page.keyboard.type("s17");
      const parity = page.getByRole("region", { name: "Problem 4" });
      await expect(parity).toBeVisible();
      await reach(page, parity.getByLabel("What was C"), null);
      const [a = 0, b = 0, p = 0] = (await parity.locator(".given li").allTextContents()).map((text) =>
        Number(text.split(" ")[2]),
      );
      await page.keyboard.type(String(a ^ b ^ p));
      const file = await saved(page, () => reach(page, button(page, "Save the answer file")));
      expect(JSON.parse(String(file))).toMatchObject({
        student: "s17",
        answers: [[], [], [], [String(a ^ b ^ p), ""]],
      });
      expect(file.length).toBeLessThan(2000);
    });
  });
});

test("practice is checked and worked out, and an answer file of version 1 reopens", async ({ page }) => {
  await page.goto("./#v=1&homework=week-1");
  await button(page, "Practice").click();
  await button(page, "Check").click();
  const first = page.getByRole("region", { name: "Problem 1" });
  const [answer = ""] = (await first.getByText("The answer is").first().innerText()).match(/\d+/) ?? [];
  await first.getByLabel("How many requests").fill(answer);
  await expect(first.getByText("Right")).toBeVisible();
  await first.getByText("Worked answer").click();
  await expect(first.getByText(/: remote, \d+ ns/)).toHaveCount(Number(answer));
  await button(first, "Play it in the lab").click();
  await expect(page.locator(".headline")).toContainText(`sends ${answer} to another node`);

  await drop(page, "tests/fixtures/classroom/answers-version-1.json");
  await expect(page.getByLabel("Student id")).toHaveValue("s17");
  await expect(page.getByText("8 of 8 answered")).toBeVisible();
  await expect(page).toHaveURL(/homework_z=/);
  await page.reload();
  await expect(page.getByLabel("How you got there").first()).toHaveValue(/first/);
});

test("on a projector the editor leaves the panes above the timeline", async ({ page }) => {
  await openPaused(page, 5);
  await page.keyboard.press("p");
  await button(page, "Edit").click();
  const [last, dock] = [pane(page, 2), page.getByRole("region", { name: "Timeline" })];
  await expect(page.locator(".drawer")).toBeVisible();
  const [above, below] = [await last.boundingBox(), await dock.boundingBox()];
  expect(above.y + above.height).toBeLessThanOrEqual(below.y);
});

test("a vote is one key away, and a projector shows nothing of a rehearsal", async ({ page }) => {
  const [choices, veil] = [page.locator(".choice"), page.locator(".veil-note")];
  const press = (key: string) => page.keyboard.press(key);
  await openLesson(page, "replacement", 1);
  await button(page, "Next").click();
  await atStep(page, 2);
  await press("Tab");
  await expect(choices.first()).toBeFocused();
  await press("b");
  await expect(choices.nth(1)).toHaveAttribute("aria-pressed", "true");
  await expect(button(page, "Pause"), "B did not pause the scene too").toBeVisible();

  await press("p");
  await expect(veil).toBeVisible();
  await expect(page.locator(".choice[data-mark]")).toHaveCount(0);
  await press("C");
  await expect(lessonPanel(page)).toContainText("You were right.");
  await press("PageUp");
  await atStep(page, 1);
  await button(page, "Next").click();
  await expect(veil, "going back to the start ends a rehearsal").toBeVisible();

  await openLesson(page, "replacement", 5);
  await lessonPanel(page).getByText("A hint").click();
  await button(page, "Show a solution").click();
  await expect(lessonPanel(page)).toContainText("Goal met.");
  await page.goto("about:blank");
  await openLesson(page, "replacement", 5);
  await expect(page.locator(".task[aria-busy=false]")).toContainText("not yet");
  await press("p");
  await expect(lessonPanel(page), "the teacher's own work is still kept").toContainText("Goal met.");
});
