// What a visitor downloads from the build that is shipped.
import { courseSite } from "../browser/courseSite";
import { expect, test } from "../browser/fixtures";
import { button, goTo, pane, settled } from "../browser/workbench";

test("the first screen takes at most 1 MB, and other labs and the editor come when asked for", async ({
  page,
}) => {
  const { url, sent, close } = await courseSite();
  await page.goto(url);
  await settled(page);
  const total = [...sent.values()].reduce((a, b) => a + b);
  test.info().annotations.push({ type: "gzipped bytes", description: String(total) });
  expect(total).toBeLessThanOrEqual(1_000_000);
  const engines = () => [...sent.keys()].flatMap((name) => name.match(/(\w+)_bg.*wasm$/)?.[1] ?? []);
  expect(engines()).toEqual(["starter"]);
  await goTo(page, "Remote paging");
  await expect(button(pane(page, 1), "Switch")).toBeVisible();
  expect(engines()).toEqual(["starter", "labs"]);
  close();
});
