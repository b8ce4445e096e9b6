import { expect, it } from "vitest";
import { moduleCycles } from "./cycles.mjs";
import { appBreaches, hostBreaches, styleBreaches } from "./layers.mjs";

it.each([
  ["labs/vm/index.tsx", 'import { Rack } from "../paging/Rack";', 1],
  ["labs/vm/views/Map.tsx", 'import type { Rack } from "../../paging";', 1],
  ["labs/vm/views/Map.tsx", 'import { floor } from "../floor";\nimport { Icon } from "../../../ui/Icon";', 0],
  ["ui/Icon.tsx", 'import {\n  Pane,\n} from "../workbench/Pane";', 1],
  ["ui/Icon.tsx", 'import "../workbench/frame.css";', 1],
  ["state/opening.ts", 'await import("../live/opening");', 0],
  ["workbench/Pane.tsx", 'await import("../labs/vm");', 1],
  ["helpers/all.ts", 'import { Icon } from "../ui/Icon";', 1],
])("%s with %j has %i breaches", (file, source, count) => {
  expect(appBreaches(file, source)).toHaveLength(count);
});

it.each([
  ["use std::{fmt, fs};", 1],
  ["std::time::Instant::now()", 1],
  ["use std::fmt; // unlike std::fs", 0],
])("%j has %i uses of the host", (source, count) => {
  expect(hostBreaches(source)).toHaveLength(count);
});

it.each([
  ["run.rs", "use crate::plan::Plan;", 1],
  ["run/step.rs", "use crate::{frame::{A, B}, plan};", 1],
  ["run/mod.rs", "let plan = super::plan::first();", 1],
  ["run.rs", "use crate::{Plan, frame};", 1],
  ["run/step.rs", "use super::plan::Local;", 0],
  ["run.rs", "use crate::frame::plan;\n#[cfg(test)]\nuse crate::plan::Plan;", 0],
])("%s with %j closes %i cycles", (file, source, count) => {
  const others = { "lib.rs": "pub use plan::Plan;", "plan.rs": "use crate::run::Run;", "frame.rs": "" };
  expect(moduleCycles([...Object.entries(others), [file, source]])).toHaveLength(count);
});

it("finds a bare class that two labs style", () => {
  const paging = ["labs/paging/fault.css", ".legend .requests {\n}"];
  expect(styleBreaches([paging, ["labs/vm/vm.css", ".requests {\n}"]])).toHaveLength(1);
  expect(styleBreaches([paging, ["labs/vm/vm.css", ".vm .requests {\n}\n.requests-field {\n}"]])).toEqual([]);
});
