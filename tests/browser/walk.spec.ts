// A seeded random walk through the app. After every step each difference on screen must be that of the figures on
// screen, and at the end all that was typed on the way must still be there.
//
// NUMALAB_TRIALS is the number of walks, and NUMALAB_SEED the seed of the first.
import type { Locator, Page } from "@playwright/test";
import { randomLcg, range } from "d3";
import { checkDifferences } from "./differences";
import { DRAFTS, type Draft, expectKept, typeInto } from "./drafts";
import { expect, test } from "./fixtures";
import { button, goTo, holdStill, settled } from "./workbench";

const FIRST_SEED = Number(process.env.NUMALAB_SEED ?? 1);
const WALKS = Number(process.env.NUMALAB_TRIALS ?? 1);
const STEPS = 40;

const LABS = [
  "Page placement",
  "Coherence",
  "Remote paging",
  "VM mapping",
  "Persistence",
  "Memory controller",
];
const PAGES = ["Lessons", "Published figures", "Diagnose", "Trace explorer", "Live", "Plan"];

class Walk {
  readonly log: string[] = [];
  readonly typed = new Map<Draft, string[]>();
  readonly page: Page;
  readonly random: () => number;

  constructor(page: Page, seed: number) {
    this.page = page;
    this.random = randomLcg((seed * Math.SQRT2) % 1);
  }

  pick<T>(items: T[]): T {
    return items[Math.floor(this.random() * items.length)];
  }

  /** Adds to the log's last line, before the deed, so that a step that fails is named. */
  say(words: string): void {
    this.log[this.log.length - 1] += `: ${words}`;
  }

  async clickAny(candidates: Locator): Promise<void> {
    const chosen = this.pick(await candidates.all());
    this.say(
      chosen
        ? ((await chosen.getAttribute("aria-label")) ?? (await chosen.innerText()).split("\n")[0])
        : "none",
    );
    await chosen?.click();
  }

  async visit(names: string[]): Promise<void> {
    const name = this.pick(names);
    this.say(name);
    await goTo(this.page, name);
  }

  async type(page: Page, drafts: Draft[]): Promise<void> {
    const [draft, mark] = [this.pick(drafts), `mark${this.log.length}x`];
    this.say(`${mark} into ${draft.name}`);
    await typeInto(page, draft, mark);
    this.typed.set(draft, [...(this.typed.get(draft) ?? []), mark]);
  }

  /** Clicks a control that edits the scenario, and waits until the engine has taken or refused the edit. */
  async editWith(candidates: Locator): Promise<void> {
    const position = () => this.page.evaluate("history.state.position");
    const [before, isAny] = [await position(), (await candidates.count()) > 0];
    await this.clickAny(candidates);
    const isAnswered = async () =>
      (await position()) !== before || (await this.page.getByRole("alert").count()) > 0;
    if (isAny) await expect.poll(isAnswered, "the edit is taken or refused").toBe(true);
  }

  async rest(): Promise<void> {
    // Back, or the way to a lab, takes a moment to reach the engine. Until then the old scenario looks settled.
    await this.page.waitForTimeout(100);
    if (!(await this.isInLab())) return;
    await settled(this.page);
    await holdStill(this.page);
  }

  isInLab = () => this.page.evaluate(() => history.state?.place.page === "lab");
}

interface Move {
  weight: number;
  needsLab?: boolean;
  make: (walk: Walk, page: Page) => Promise<unknown>;
}

const policies = (page: Page) => page.locator(":popover-open button.entry:enabled:not([aria-current=true])");

const MOVES: Record<string, Move> = {
  "open a lab": { weight: 2, make: (walk) => walk.visit(LABS) },
  "open a page": { weight: 1, make: (walk) => walk.visit(PAGES) },
  type: { weight: 5, make: (walk, page) => walk.type(page, DRAFTS) },
  "type in a second tab": {
    weight: 1,
    async make(walk, page) {
      const tab = await page.context().newPage();
      await tab.goto("./#v=1&s=belady&t=0");
      await settled(tab);
      await walk.type(
        tab,
        DRAFTS.filter(({ isShared }) => isShared),
      );
      await tab.close();
    },
  },
  reload: {
    weight: 2,
    async make(_, page) {
      await page.reload();
      await expect(page.locator("main:not(.empty)").first()).toBeVisible();
    },
  },
  Back: {
    weight: 2,
    make: async (_, page) => (await page.evaluate("history.state.position > 0")) && page.goBack(),
  },
  Forward: { weight: 1, make: (_, page) => page.evaluate(() => history.forward()) },
  "choose a scenario": {
    weight: 2,
    needsLab: true,
    async make(walk, page) {
      const choice = page.getByRole("combobox", { name: "Scenario" });
      const id = await walk
        .pick(await choice.locator("optgroup:first-of-type option").all())
        .getAttribute("value");
      walk.say(`${id}`);
      await choice.selectOption(id);
      await expect(choice).toHaveValue(`${id}`);
    },
  },
  "swap a policy": {
    weight: 3,
    needsLab: true,
    async make(walk, page) {
      await walk.clickAny(page.locator(".pane .select.policy"));
      await expect(page.locator(":popover-open .entry").first()).toBeVisible();
      await walk.clickAny(page.locator(":popover-open .when button"));
      await walk.editWith(policies(page));
      await page.keyboard.press("Escape");
    },
  },
  "show a variant": {
    weight: 2,
    needsLab: true,
    async make(walk, page) {
      await button(page, "All variants").click();
      await walk.editWith(page.locator(".dock").getByRole("button", { name: /^Show / }));
    },
  },
  "remove a pane": {
    weight: 1,
    needsLab: true,
    make: (walk, page) => walk.editWith(page.locator(".pane").getByRole("button", { name: /^Remove / })),
  },
  scrub: {
    weight: 4,
    needsLab: true,
    async make(walk, page) {
      await button(page, "Over time").click();
      const [scrubber, share] = [page.getByRole("slider", { name: "Time" }), walk.random()];
      walk.say(`to ${share.toFixed(2)}`);
      const width = (await scrubber.boundingBox())?.width ?? 0;
      await scrubber.click({ position: { x: share * (width - 1), y: 2 }, force: true });
    },
  },
};

test.use({ reducedMotion: "reduce", actionTimeout: 30_000 });

for (const seed of range(FIRST_SEED, FIRST_SEED + WALKS)) {
  test(`a random walk loses no draft and shows no wrong difference: seed ${seed}`, async ({ page }) => {
    const walk = new Walk(page, seed);
    let differences = 0;
    try {
      await page.goto("./#v=1&s=raid&t=0.1");
      await settled(page);
      for (let step = 1; step <= STEPS; step++) {
        const isInLab = await walk.isInLab();
        const [name, { make }] = walk.pick(
          Object.entries(MOVES)
            .filter(([, { needsLab }]) => isInLab || !needsLab)
            .flatMap((move) => range(move[1].weight).map(() => move)),
        );
        walk.log.push(`${step}. ${name}`);
        await make(walk, page);
        await walk.rest();
        const { count, wrong } = await checkDifferences(page);
        expect(wrong).toEqual([]);
        differences += count;
      }
      for (const [draft, marks] of walk.typed) await expectKept(page, draft, marks);
      expect(Math.min(differences, walk.typed.size), "the walk met differences, and typed").toBeGreaterThan(
        0,
      );
    } catch (error) {
      console.log(`NUMALAB_SEED=${seed} walks this way again:\n${walk.log.join("\n")}`);
      throw error;
    }
  });
}
