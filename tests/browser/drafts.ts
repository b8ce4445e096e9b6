// The places where a user types work that is not yet part of a scenario, and the way back to each.
import type { Locator, Page } from "@playwright/test";
import { expect } from "./fixtures";
import { button, goTo, settled } from "./workbench";

export interface Draft {
  name: string;
  /** Whether it belongs to the browser, so that a second tab and a restart find it too. The others belong to their tab. */
  isShared: boolean;
  /** Leads there through the app's own controls, from any page. */
  open: (page: Page) => Promise<Locator>;
  /** What to add to the field, so that it holds the mark. */
  around: (mark: string) => string;
  /** All that is kept, where that is more than the field shows. */
  kept?: (page: Page) => Promise<string>;
}

async function openScenario(page: Page, lab: string, id: string): Promise<void> {
  await goTo(page, lab);
  const choice = page.getByRole("combobox", { name: "Scenario" });
  await choice.selectOption(id);
  await expect(choice).toHaveValue(id);
  await settled(page);
}

/** The engine refuses the mark, so it stays in the field. */
const typo = (lab: string, id: string, field: string, opener: string): Draft => ({
  name: `a typo in ${field} of ${id}`,
  isShared: false,
  around: (mark) => ` ??${mark}`,
  async open(page) {
    await openScenario(page, lab, id);
    await page.getByRole("button", { name: opener }).first().click();
    return page.getByRole("textbox", { name: new RegExp(`^${field}`) });
  },
});

const form = (name: string, label: string): Draft => ({
  name: `the form of ${name}`,
  isShared: false,
  around: (mark) => ` ${mark}`,
  async open(page) {
    await goTo(page, name);
    return page.getByLabel(label);
  },
});

async function openHomework(page: Page, tab: string): Promise<void> {
  await goTo(page, "Lessons");
  await page.getByRole("button", { name: /^Homework/ }).click();
  await button(page, tab).click();
}

export const DRAFTS: Draft[] = [
  {
    name: "a script",
    isShared: true,
    around: (mark) => `\n// ${mark}`,
    async open(page) {
      await goTo(page, "Lessons");
      await button(page, "Write a replacement policy").click();
      await expect(button(page, "Edit the script")).toBeVisible();
      return page.getByRole("textbox", { name: "Script" });
    },
    kept: (page) =>
      page
        .getByLabel("Your scripts and templates")
        .evaluate((list: HTMLSelectElement) => [...list.options].map(({ value }) => value).join()),
  },
  {
    name: "homework",
    isShared: true,
    around: (mark) => ` ${mark}`,
    async open(page) {
      await openHomework(page, "Your problems");
      const [id, field] = [page.getByLabel("Student id"), page.getByLabel("How you got there").first()];
      if ((await id.inputValue()) !== "s1") await id.fill("s1");
      await expect(field.or(button(page, "Continue as s1")).first()).toBeVisible();
      if (await button(page, "Continue as s1").isVisible()) await button(page, "Continue as s1").click();
      return field;
    },
  },
  {
    name: "practice",
    isShared: false,
    around: (mark) => mark,
    async open(page) {
      await openHomework(page, "Practice");
      return page.locator(".question input").first();
    },
  },
  {
    name: "a scenario's text that is refused",
    isShared: false,
    around: (mark) => `\n${mark}`,
    async open(page) {
      await openScenario(page, "Remote paging", "belady");
      if (!(await page.getByRole("region", { name: "Scenario editor" }).isVisible()))
        await button(page, "Edit").click();
      await page.getByRole("tab", { name: "Text" }).click();
      const field = page.locator(".cm-content");
      // The editor draws only the lines in sight.
      await field.press("ControlOrMeta+End");
      return field;
    },
  },
  typo("Remote paging", "belady", "Reference string", "Work:"),
  typo("Coherence", "list", "Writer", "Settings of the work"),
  typo("Coherence", "two-writers", "Writer", "Settings of the work"),
  typo("Persistence", "crash", "Statements", "Steps"),
  typo("Persistence", "missing-flush", "Statements", "Steps"),
  form("Diagnose", "Output of your commands"),
  form("Plan", "Size of the weights"),
];

/** Closes a menu that holds the field, as a user who turns to something else would. */
async function leave(page: Page, field: Locator): Promise<void> {
  await field.blur();
  if ((await page.locator(":popover-open").count()) > 0) await page.keyboard.press("Escape");
}

export async function typeInto(page: Page, draft: Draft, mark: string): Promise<void> {
  const field = await draft.open(page);
  await field.press("ControlOrMeta+End");
  await page.keyboard.insertText(draft.around(mark));
  await leave(page, field);
}

export async function expectKept(page: Page, draft: Draft, marks: string[]): Promise<void> {
  const field = await draft.open(page);
  const shown = () => field.evaluate((own) => ("value" in own ? String(own.value) : own.textContent));
  const lost = async () => {
    const text = await (draft.kept?.(page) ?? shown());
    return marks.filter((mark) => !text.includes(mark));
  };
  await expect.poll(lost, { message: `what is lost of ${draft.name}`, timeout: 5000 }).toEqual([]);
  await leave(page, field);
}
