import axe from "axe-core";
import { expect, test } from "./fixtures";
import { act, cells, faults, open, result, SMALL_PAGERANK, seek, TEXTBOOK } from "./rack";
import {
  button,
  drop,
  fitsAPhone,
  goTo,
  headline,
  inspector,
  openPaused,
  pane,
  playhead,
  settled,
  swap,
  trafficPicture,
  violations,
} from "./workbench";

test("the header switches labs, each keeps its work, and undo goes back across them", async ({ page }) => {
  await openPaused(page, 5);
  await swap(page, 2, "Interleave");
  await goTo(page, "Remote paging");
  await expect(button(pane(page, 1), "Switch")).toBeVisible();
  await expect(page).toHaveURL(/lab=paging&s=/);
  const pictures = new Set<string>();
  await expect.poll(async () => pictures.add(await trafficPicture(pane(page, 1))).size).toBeGreaterThan(3);
  await goTo(page, "Page placement");
  await expect(button(pane(page, 2), "Policy: Interleave")).toBeVisible();
  await button(page, "Undo").click();
  await expect(button(page, "Learn: Remote paging")).toBeVisible();
});

test("swapping the policy, adding a frame and typing a string give the textbook's counts", async ({
  page,
}) => {
  await open(page, TEXTBOOK);
  const expectFaults = async (count: number) => {
    await expect(async () => {
      await seek(page, 1);
      await expect(faults(page, 1)).toHaveText(`${count}`, { timeout: 1000 });
    }).toPass();
  };
  await expectFaults(15);
  await swap(page, 1, "LRU");
  await expectFaults(12);
  await button(page, "Client: 3 frames").click();
  await page.getByRole("slider", { name: "Local memory" }).press("ArrowRight");
  await expect(button(page, "Client: 4 frames")).toBeVisible();
  await page.keyboard.press("Escape");
  await expectFaults(8);
  await page.getByRole("button", { name: "Work:" }).click();
  await page.getByRole("textbox", { name: "Reference string" }).fill("a b c d e a");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await expectFaults(6);
});

test("a typed string is stepped reference by reference", async ({ page }) => {
  await open(page, TEXTBOOK);
  const times = new Set<number>();
  for (let step = 0; step < 25; step++) {
    await button(page, "Step forward").click();
    times.add(await playhead(page));
  }
  // Nineteen references follow the first, and then the run ends.
  expect(times.size).toBe(20);
});

test("under RAID 5 a failed server costs repairs, and the answer is still right", async ({ page }) => {
  await open(page, SMALL_PAGERANK);
  await seek(page, 0.3);
  await act(page, 2, 1, "Fail");
  await expect(cells(page, "State")).toHaveText(["up", "failed"]);
  await expect(page.getByRole("img", { name: /over time/ })).toContainText("without this change");
  await seek(page, 1);
  await expect(pane(page, 2).getByText("Same as without paging", { exact: true })).toBeVisible();
  expect(await result(page, /^RAID 5/, "Repairs")).toBeGreaterThan(0);
  expect(await result(page, /^RAID 5/, "Pages lost")).toBe(0);
});

test("under RAID 0 a failed server loses pages, which are named and explained", async ({ page }) => {
  await open(page, SMALL_PAGERANK);
  await seek(page, 0.3);
  await button(pane(page, 1), "Server 2").press("Enter");
  await button(inspector(page), "Every variant").click();
  await act(page, 1, 2, "Fail");
  await expect(cells(page, "State")).toHaveText(["failed", "failed"]);
  await seek(page, 1);
  await expect(pane(page, 1).getByRole("status")).toContainText(/\d+ pages lost/);
  await expect(pane(page, 1).getByText("without paging")).toHaveCount(0);
  await expect(pane(page, 2).getByText("Same as without paging", { exact: true })).toBeVisible();
  await pane(page, 1).getByRole("button", { name: "Lost page" }).first().click();
  await expect(inspector(page).locator(".selected")).toContainText(/lost/i);
});

test("a replaced server is rebuilt, after which another may fail", async ({ page }) => {
  await open(page, SMALL_PAGERANK);
  await seek(page, 0.2);
  await act(page, 2, 1, "Fail");
  await seek(page, 0.25);
  await button(inspector(page), "Replace").click();
  await expect(cells(page, "State").last()).toHaveText(/\d+% rebuilt/);
  await page.getByRole("button", { name: "The rebuild is done" }).click();
  await page.keyboard.press("PageDown");
  await expect(cells(page, "State").last()).toHaveText("up");
  await act(page, 2, 3, "Fail");
  await seek(page, 1);
  await expect(pane(page, 2).getByText("Same as without paging", { exact: true })).toBeVisible();
});

test("a slowed server makes faults longer, until it is brought back to speed", async ({ page }) => {
  await open(page, SMALL_PAGERANK);
  const before = await result(page, /^RAID 0/, "Time per fault");
  await seek(page, 0.2);
  await act(page, 1, 0, "Slow down");
  await expect(cells(page, "State").first()).toHaveText("slow, +200 µs");
  expect(await result(page, /^RAID 0/, "Time per fault")).toBeGreaterThan(before * 1.5);
  await seek(page, 0.4);
  await button(inspector(page), "Back to speed").click();
  await expect(cells(page, "State").first()).toHaveText("up");
});

test("a link throttled in mid-run shows the capacity in force at the playhead", async ({ page }) => {
  await page.goto("./#v=1&lab=paging&s=belady&t=0.0004&sel=link.1");
  await inspector(page).getByRole("button", { name: "From now" }).click();
  const capacity = inspector(page).getByLabel("Link capacity");
  const before = await capacity.inputValue();
  await capacity.fill("0.5");
  await capacity.press("Enter");
  await expect(pane(page, 1).locator(".branch")).toBeVisible();
  await expect(capacity).toHaveValue("0.5");
  await seek(page, 0);
  await expect(capacity).toHaveValue(before);
});

test("a dropped trace is replayed, with instruction fetches on request, and moves to placement", async ({
  page,
}) => {
  await open(page, TEXTBOOK);
  await drop(page, "tests/fixtures/listings/lackey.trace");
  await expect(inspector(page).getByRole("heading", { name: "lackey.trace" })).toBeVisible();
  const references = inspector(page).locator(".facts > div", { hasText: "References" }).locator("dd");
  const without = Number(await references.innerText());
  await inspector(page).getByRole("switch", { name: "Include instruction fetches" }).click();
  await expect(references).toHaveText(`${without + 4}`);
  await button(page, "Replay it in the page placement lab").click();
  await expect(button(pane(page, 1), "Node 0")).toBeVisible();
  await expect(inspector(page).getByRole("heading", { name: "lackey.trace" })).toBeVisible();
});

test("a sampled trace carries a warning", async ({ page }) => {
  await openPaused(page, 5);
  await button(page, "Parallel k-means").click();
  await button(page, "Replay it in the remote paging lab").click();
  await expect(button(pane(page, 1), "Switch")).toBeVisible();
  await expect(inspector(page).getByRole("note")).toContainText(/sample/i);
});

test("a dropped graph is ranked, and a reload asks for it again", async ({ page }) => {
  await open(page, TEXTBOOK);
  await drop(page, "tests/fixtures/edge-list/snap.txt");
  await expect(button(page, "Work: PageRank")).toBeVisible();
  await settled(page);
  await seek(page, 1);
  await expect(pane(page, 1).getByText("Same as without paging", { exact: true })).toBeVisible();
  await inspector(page).getByText("Highest ranks").click();
  await expect(inspector(page).locator("details dt").first()).toHaveText(/\b30$/);
  await button(page, "Ranks").click();
  await expect(pane(page, 1).getByRole("rowheader").first()).toHaveText(/\b30$/);
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("snap.txt");
  await drop(page, "tests/fixtures/edge-list/snap.txt");
  await expect(button(page, "Work: PageRank")).toBeVisible();
});

test("zero frames, RAID 5 on two servers and a malformed line are explained, and the run stays", async ({
  page,
}) => {
  await open(page, SMALL_PAGERANK);
  const before = await headline(page).innerText();
  const address = page.url().split("&t=")[0] ?? "";

  await page.getByRole("button", { name: "Client:" }).click();
  await page.getByRole("textbox", { name: "Frames" }).fill("0");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Enter a whole number of at least 1.")).toBeVisible();
  await page.keyboard.press("Escape");
  await drop(page, "zero.toml", Buffer.from(TEXTBOOK.replace("frames = 3", "frames = 0")));
  await expect(page.getByRole("alert")).toContainText(/Client, frames.*at least one/);

  await page.getByRole("combobox", { name: "Servers" }).selectOption("2");
  await expect(page.getByRole("alert")).toContainText(/RAID 5.*(3|three) servers/);
  await expect(page.getByRole("combobox", { name: "Servers" })).toHaveValue("4");

  await drop(page, "tests/fixtures/listings/malformed.trace");
  await expect(page.getByRole("alert")).toContainText(/malformed\.trace.*Line 3/);

  await expect(headline(page)).toHaveText(before);
  expect(page.url()).toContain(address);
});

test("a pane's RAID level changes alone, and the editor shows the keys of the chosen workload", async ({
  page,
}) => {
  await open(page, SMALL_PAGERANK);
  await button(pane(page, 1), "RAID level: RAID 0").click();
  await page.getByRole("button", { name: /^RAID 1/ }).click();
  await expect(button(pane(page, 1), "RAID level: RAID 1")).toBeVisible();
  await expect(button(pane(page, 2), "RAID level: RAID 5")).toBeVisible();

  await button(page, "Edit").click();
  await page.getByRole("tab", { name: "Workload" }).click();
  await expect(page.locator('[name="workload.vertices"]')).toHaveValue("4000");
  await expect(page.locator('[name="workload.items"]')).toHaveCount(0);
  await page.locator('[name="workload.kind"]').selectOption("sort");
  await expect(page.locator('[name="workload.items"]')).toBeVisible();
  await expect(page.locator('[name="workload.vertices"]')).toHaveCount(0);
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing in the paging lab's ${colorScheme} theme`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await open(page, SMALL_PAGERANK);
    await page.evaluate(axe.source);
    await seek(page, 0.3);
    await act(page, 1, 1, "Fail");
    await page.getByRole("button", { name: "Client:" }).click();
    await expect(page.getByRole("slider", { name: "Local memory" })).toBeVisible();
    expect(await violations(page)).toEqual([]);

    await page.keyboard.press("Escape");
    await seek(page, 1);
    await button(pane(page, 1), "Switch").press("Enter");
    await page.getByRole("button", { name: "Work:" }).click();
    await expect(pane(page, 1).getByRole("status")).toBeVisible();
    expect(await violations(page)).toEqual([]);
  });
}

test("on a phone the paging lab needs no sideways scrolling", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto("./#v=1&lab=paging&s=raid&t=0");
  await settled(page);
  await fitsAPhone(page);
});
