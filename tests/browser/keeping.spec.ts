// Nothing that a user has made is lost to Back, a reload, a second tab or a restart of the browser.
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { lessonPanel, openLesson, saved } from "./classroom";
import { DRAFTS, expectKept, typeInto } from "./drafts";
import { expect, test } from "./fixtures";
import { button, drop, goTo, headline, pane, settled } from "./workbench";

const MY_LRU = `// Mine.\n${readFileSync("scenarios/scripts/paging/lru.rhai", "utf8")}`;

const scriptText = (page: Page) => page.getByRole("textbox", { name: "Script" });
const answer = (page: Page, at: number) => page.locator(".question input").nth(at);

/** A new tab has the browser's storage and none of the old tab's. */
async function newTab(page: Page, hash: string): Promise<Page> {
  const tab = await page.context().newPage();
  await tab.goto(`./${hash}`);
  return tab;
}

async function continueAs(page: Page, id: string): Promise<void> {
  await page.getByLabel("Student id").fill(id);
  await button(page, `Continue as ${id}`).click();
}

test("every page has an address, outlasts a reload, and is one step of Back and Forward", async ({
  page,
}) => {
  const heading = (text: string | RegExp) => () => expect(headline(page)).toHaveText(text);
  const tab = (name: string) => () => goTo(page, name);
  const steps = [
    { go: () => page.goto("./#v=1&s=belady"), address: /s=belady/, isShown: () => settled(page) },
    { go: tab("Lessons"), address: /page=lessons$/, isShown: heading("Lessons") },
    {
      go: () => page.getByRole("button", { name: /^Homework/ }).click(),
      address: /homework=week-1$/,
      isShown: heading(/^Homework: /),
    },
    {
      go: tab("Live"),
      address: /page=live$/,
      isShown: () => expect(page.locator(".host-line")).toBeVisible(),
    },
    {
      go: () => drop(page, "tests/fixtures/trial/version-1.json"),
      address: /page=trial$/,
      isShown: heading("preferred:2 wins"),
    },
    { go: tab("Published figures"), address: /page=claims$/, isShown: heading(/published/i) },
  ];
  for (const { go, address, isShown } of steps) {
    await go();
    await isShown();
    await expect(page).toHaveURL(address);
  }
  for (const { address, isShown } of steps.toReversed().slice(1)) {
    await page.goBack();
    await isShown();
    await page.reload();
    await isShown();
    await expect(page).toHaveURL(address);
  }
  for (const { isShown } of steps.slice(1, -1)) {
    await page.goForward();
    await isShown();
  }
  const other = await newTab(page, "#v=1&page=live");
  await expect(other.locator(".host-line")).toBeVisible();
  await other.goto("./#v=1&page=trial");
  await expect(button(other, "Choose the file")).toBeVisible();
});

test("a script is kept by name, and its goal stays met", async ({ page }) => {
  await openLesson(page, "replacement", 5);
  await button(page, "Edit the script").click();
  await scriptText(page).fill(MY_LRU);
  await page.getByLabel("Kept as").fill("LRU of mine");
  await page.keyboard.press("Enter");
  await page.reload();
  await button(page, "Edit the script").click();
  await expect(scriptText(page), "it was never run").toContainText("// Mine.");
  await button(page, "Run").click();
  await expect(lessonPanel(page)).toContainText("Goal met.");

  const other = await newTab(page, "#v=1&lesson=replacement&step=5");
  await expect(lessonPanel(other)).toContainText("Goal met.");
  await button(other, "Edit the script").click();
  await scriptText(other).fill(`// Second tab.\n${MY_LRU}`);
  await expect(page.getByLabel("Kept as"), "this tab's text is no longer that script's").toBeHidden();
  await scriptText(page).fill(`// First tab.\n${MY_LRU}`);
  await expect(page.getByLabel("Kept as")).toHaveValue("My script");
  await other.close();

  await button(page, "Reset the scene").click();
  await expect(lessonPanel(page)).toContainText("You met this goal earlier.");
  await goTo(page, "Lessons");
  await button(page, "Write a replacement policy").click();
  for (const [label, text] of Object.entries({
    "LRU of mine": "// Second tab.",
    "My script": "// First tab.",
  })) {
    await page.getByLabel("Your scripts and templates").selectOption({ label });
    await expect(scriptText(page)).toContainText(text);
  }
});

test("homework belongs to its id, and no second tab or older file overwrites it", async ({ page }) => {
  await page.goto("./#v=1&homework=week-1");
  await page.getByLabel("Student id").fill("s1");
  await answer(page, 0).fill("11");
  const older = await saved(page, () => button(page, "Save the answer file").click());
  await page.getByLabel("Student id").fill("s17");
  await expect(answer(page, 0)).toHaveValue("");
  await continueAs(page, "S1");

  const other = await newTab(page, "#v=1&homework=week-1");
  await expect(other.getByLabel("Student id")).toHaveValue("");
  await continueAs(other, "s1");
  await answer(other, 1).fill("22");
  await answer(page, 2).fill("33");
  await expect(answer(other, 2)).toHaveValue("33");
  await other.close();
  await drop(page, "older.json", older);
  await expect(page.getByRole("alert")).toContainText("It has 1 answered, and this browser has 3");
  await button(page, "Keep the answers below").click();
  await page.reload();
  for (const [at, typed] of ["11", "22", "33"].entries()) await expect(answer(page, at)).toHaveValue(typed);

  await button(page, "Practice").click();
  await answer(page, 0).fill("44");
  await button(page, "Check").click();
  await page.getByText("Worked answer", { exact: true }).first().click();
  await button(page, "Play it in the lab").first().click();
  await settled(page);
  await page.goBack();
  await expect(answer(page, 0)).toHaveValue("44");

  await button(page, "Your problems").click();
  await saved(page, () => button(page, "Save the answer file").click());
  await button(page, "Remove my answers from this browser").click();
  await expect(page.getByLabel("Student id")).toHaveValue("");
  await page.getByLabel("Student id").fill("s1");
  await expect(answer(page, 0)).toHaveValue("");
});

test("every kind of draft outlasts the others, Back, a reload and a second tab", async ({ page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.goto("./#v=1&s=belady&t=0");
  await settled(page);
  // Back will lead to this page as it is now, which is empty.
  await goTo(page, "Diagnose");
  for (const [at, draft] of DRAFTS.entries()) await typeInto(page, draft, `mark${at}x`);
  await page.evaluate(() => history.go(1 - history.state.position));
  await expect(page).toHaveURL(/page=diagnose$/);
  await page.reload();
  const other = await newTab(page, "#v=1&s=belady&t=0");
  await settled(other);
  await typeInto(other, DRAFTS[DRAFTS.length - 1], "elsewhere");
  await other.close();
  for (const [at, draft] of DRAFTS.entries()) await expectKept(page, draft, [`mark${at}x`]);
});

test("a lab comes back as it was left, after a reload in another", async ({ page }) => {
  await page.goto("./#v=1&s=crash&t=0");
  const statements = page.getByRole("textbox", { name: "Statements" });
  await statements.fill("update 2 Ada; commit");
  await statements.press("Enter");
  await expect.poll(() => page.evaluate("history.state.text")).toContain("Ada");
  await goTo(page, "Coherence");
  await expect(page).toHaveURL(/s=list/);
  await page.reload();
  await settled(page);
  await goTo(page, "Persistence");
  await expect(statements).toHaveValue("update 2 Ada; commit");
});

test("scripts, homework and a lesson's progress outlast a restart of the browser", async ({
  playwright,
  launchOptions,
  baseURL,
}) => {
  async function inOneSitting(work: (page: Page) => Promise<void>): Promise<void> {
    const options = { ...launchOptions, baseURL, serviceWorkers: "block" } as const;
    const browser = await playwright.chromium.launchPersistentContext(
      test.info().outputPath("profile"),
      options,
    );
    await work(await browser.newPage()).finally(() => browser.close());
  }
  const shared = DRAFTS.filter(({ isShared }) => isShared);
  await inOneSitting(async (page) => {
    await openLesson(page, "replacement", 2);
    await page.keyboard.press("c");
    for (const draft of shared) await typeInto(page, draft, "yesterday");
  });
  await inOneSitting(async (page) => {
    await openLesson(page, "replacement", 2);
    await expect(lessonPanel(page)).toContainText("You were right.");
    for (const draft of shared) await expectKept(page, draft, ["yesterday"]);
  });
});

for (const version of [1, 2]) {
  test(`what a browser stored in version ${version} opens whole`, async ({ page }) => {
    const stored = JSON.parse(
      readFileSync(`tests/fixtures/classroom/storage-version-${version}.json`, "utf8"),
    );
    await page.goto("./samples/index.json");
    await page.evaluate((items: Record<string, unknown>) => {
      for (const [key, value] of Object.entries(items)) localStorage.setItem(key, JSON.stringify(value));
    }, stored);
    await page.goto("./#v=1&homework=week-1");
    await page.getByLabel("Student id").fill("someone else");
    await answer(page, 0).fill("1");
    await continueAs(page, "s17");
    await expect(page.getByLabel("Name")).toHaveValue("Ada");
    await expect(answer(page, 1)).toHaveValue("910");
    await expect(page.getByLabel("How you got there").first()).toHaveValue("By counting.");
    await goTo(page, "Lessons");
    await page.getByRole("button", { name: /^\d+\. Replacement/ }).click();
    await expect(lessonPanel(page)).toContainText("You met this goal earlier.");
    if (version === 1) return;
    await button(page, "Edit the script").click();
    await page.getByLabel("Your scripts and templates").selectOption({ label: "Always page 0" });
    await expect(scriptText(page)).toHaveText("fn evict() { 0 }");
  });
}

test("a typo stays in its field, and new statements end an old crash", async ({ page }) => {
  for (const [scenario, menu, name, typo, corrected] of [
    ["belady", "Work:", "Reference string", "1 2 3 4 5 ?? 1", "1 2 3 4 5 6 1"],
    ["list", "Settings of the work", "Writer", "insert 20; remov 30", "insert 20; remove 30"],
  ]) {
    await page.goto(`./#v=1&s=${scenario}`);
    const field = page.getByRole("textbox", { name, exact: true });
    await page.getByRole("button", { name: menu }).click();
    await field.fill(typo);
    await page.keyboard.press("Enter");
    await expect(field).toHaveAttribute("aria-invalid", "true");
    await page.reload();
    await page.getByRole("button", { name: menu }).click();
    await expect(field).toHaveValue(typo);
    await field.fill(corrected);
    await page.keyboard.press("Enter");
    await expect.poll(() => page.evaluate("history.state.text")).toContain(`"${corrected}"`);
  }
  await page.goto("./#v=1&s=crash&t=6");
  await button(page, "Pull the power").click();
  const crashes = page.locator(".device-strip [data-kind=crash]");
  await expect(crashes).toHaveCount(2);
  await page.getByRole("textbox", { name: "Statements" }).fill("update 2 Bob; update 5 Eva; commit; read 2");
  await page.keyboard.press("Enter");
  await expect(crashes).toHaveCount(0);
  await expect(pane(page, 1)).toBeVisible();
});

test("a trace keeps its selection and comparison, and a link knows it from a namesake", async ({ page }) => {
  const sample = (name: string) => readFileSync(`public/samples/${name}.perf.data.gz`);
  const [before, after] = [sample("database"), sample("database-after")];
  const comparison = page.getByRole("region", { name: "Before and after" });
  const chooseLater = async (buffer: Buffer) => {
    const file = { name: "later.data", mimeType: "application/octet-stream", buffer };
    await comparison.locator("input[type=file]").setInputFiles(file);
  };
  await page.goto("./#v=1&page=traces");
  await expect(headline(page)).toHaveText("Is memory placement your problem?");
  await drop(page, "perf.data", before);
  await button(page.getByRole("region", { name: "Latency by data source" }), "Remote memory").click();
  await button(page, "Decide").click();
  await chooseLater(after);
  await expect(comparison).toContainText("later.data was recorded after");
  await drop(page, "other.csv", Buffer.from("time,tid,address\n1,1,0x1000\n2,2,0x2000\n"));
  await expect(headline(page)).toHaveText("Cannot tell");
  await page.goBack();
  await expect(comparison).toContainText("later.data was recorded after");
  await expect(page).toHaveURL(/only=source.*later_z=/);

  await page.reload();
  await expect(page.getByRole("alert")).toContainText("needs perf.data");
  await drop(page, "perf.data", after.subarray(0, 100_000));
  await expect(page.getByRole("alert")).toContainText("That is a different perf.data");
  await drop(page, "perf.data", before);
  await expect(comparison).toContainText("needs the later trace, later.data");
  await chooseLater(before);
  await expect(page.getByRole("alert")).toContainText("That is a different later.data");
  await chooseLater(after);
  await expect(comparison).toContainText(/went from \d+ ns to \d+ ns/);
  await button(page, "Explore").click();
  const selection = (tab: Page) => tab.getByRole("region", { name: "Selection", exact: true });
  await expect(selection(page)).toContainText("Remote memory");

  await expect(page).toHaveURL(/page=traces/);
  const other = await newTab(page, new URL(page.url()).hash);
  await expect(other.getByRole("alert")).toContainText("needs perf.data");
  await drop(other, "perf.data", before);
  await expect(selection(other)).toContainText("Remote memory");
});
