import { readFileSync } from "node:fs";
import { saved } from "./classroom";
import { expect, test } from "./fixtures";
import { button, headline, pane } from "./workbench";

test("a student's mistakes are shown at their line, and their LRU ties with the built-in", async ({
  page,
}) => {
  await page.goto("./#v=1&page=lessons");
  await button(page, "Write a replacement policy").click();
  const editor = page.getByRole("complementary", { name: "Script editor" });
  const run = async (source: string) => {
    await editor.getByRole("textbox", { name: "Script" }).fill(source);
    await page.keyboard.press("Control+Enter");
  };
  await expect(editor).toContainText("FIFO: evict");
  await run("fn evict() {\n  let = 3;\n}");
  await expect(editor.getByRole("alert")).toContainText("Line 2 of the script");
  await expect(editor.locator(".cm-line").nth(1).locator(".cm-lintRange-error")).not.toHaveCount(0);
  for (const runaway of ["loop {}", "let a = [0]; loop { a += a; }", "let a = []; loop { a = [a]; }"]) {
    await run(`fn evict() {\n\n  ${runaway}\n}`);
    await expect(editor.getByRole("alert")).toContainText(
      /Line 3 of the script: it (takes too long|keeps more|nests)/,
    );
    await expect(headline(page)).toContainText("does not finish");
  }
  await run(readFileSync("scenarios/scripts/paging/lru.rhai", "utf8"));
  await expect(editor.getByRole("status")).toHaveText("This script is running in the pane.");
  await expect(headline(page)).toContainText("tie");

  await button(page, "Tables and export").click();
  const { variants } = JSON.parse(
    String(await saved(page, () => button(page, "Results of all variants, as JSON").click())),
  );
  const faults = (name: string) => variants.find((each) => each.name === name).metrics.faults;
  expect(faults("script")).toBe(faults("lru"));
  await page.reload();
  await expect(button(pane(page, 2), "Edit the script")).toBeVisible();
  await expect(headline(page)).toContainText("tie");
});
