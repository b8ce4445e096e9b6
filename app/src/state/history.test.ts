import { beforeEach, expect, test, vi } from "vitest";

/** As much of the browser's history as the app uses. A journey ends only when `arrive` is called. */
function fakeHistory() {
  const entries: unknown[] = [null];
  let [at, heading] = [0, 0];
  return {
    entries,
    get state() {
      return entries[at];
    },
    pushState(state: unknown) {
      heading = ++at;
      entries.splice(at, Infinity, state);
    },
    replaceState: (state: unknown) => entries.splice(at, 1, state),
    go(steps: number) {
      heading += steps;
    },
    arrive() {
      at = heading;
      return at;
    },
  };
}

let browser: ReturnType<typeof fakeHistory>;
let app: typeof import("./history");

function arrive() {
  browser.arrive();
  const entry = app.currentEntry();
  if (entry) app.arriveAt(entry);
  return entry?.text;
}

beforeEach(async () => {
  browser = fakeHistory();
  vi.stubGlobal("history", browser);
  vi.stubGlobal("location", { pathname: "/", search: "" });
  vi.resetModules();
  app = await import("./history");
  for (const text of ["a", "b", "c"]) app.record(text);
});

test("each text is one step, and the same text again is none", () => {
  app.record("c");
  expect(browser.entries).toMatchObject([{ text: "a" }, { text: "b" }, { text: "c" }]);
});

test("a held undo key stops at the first step, and does not leave the app", () => {
  for (let press = 0; press < 10; press++) app.undo();
  expect(arrive()).toBe("a");
});

test("redo goes as far as undo came, until a new step is made", () => {
  app.undo();
  arrive();
  app.redo();
  app.redo();
  expect(arrive()).toBe("c");
  app.undo();
  app.undo();
  arrive();
  app.record("d");
  app.redo();
  expect(arrive()).toBe("d");
});

test("a change that the user did not make takes the place of the latest step, once", () => {
  app.replaceNextStep();
  app.record("x");
  app.record("y");
  expect(browser.entries).toMatchObject(["a", "b", "x", "y"].map((text) => ({ text })));
});

test("another page's state is no entry", () => {
  browser.pushState({ position: "top" });
  expect(app.currentEntry()).toBeNull();
});
