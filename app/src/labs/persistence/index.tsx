// The persistence lab: what it adds to the workbench.
import { range } from "d3";
import { known, percent, shortCount, UNKNOWN } from "../../ui/format";
import { FailureAtEnd } from "../../workbench/FailureAtEnd";
import type { Lab, PaneView } from "../../workbench/lab";
import { details } from "./details";
import { Options } from "./Options";
import { isStepped } from "./runs";
import { PaneSettings } from "./Safeguards";
import { StepBar } from "./StepBar";
import { Traffic, TrafficKey } from "./stage/Traffic";
import { Costs, CostsKey } from "./views/Costs";
import { FindCrash, FindCrashKey } from "./views/FindCrash";
import { Structures, StructuresKey } from "./views/Structures";
import { Mixes, Recovery, StudyKey } from "./views/Studies";
import { Wear, WearKey } from "./views/Wear";
import "./persistence.css";

const traffic: PaneView = { id: "traffic", label: "Traffic", View: Traffic, Key: TrafficKey };
const structures: PaneView = {
  id: "structures",
  label: "Structures",
  View: Structures,
  Key: StructuresKey,
  tellsFailure: true,
};
const costs: PaneView = { id: "costs", label: "Costs", View: Costs, Key: CostsKey };
const wear: PaneView = { id: "wear", label: "Wear", View: Wear, Key: WearKey };
const search: PaneView = {
  id: "bug",
  label: "Find a bug",
  View: FindCrash,
  Key: FindCrashKey,
  tellsFailure: true,
};
const mixes: PaneView = { id: "mixes", label: "Workloads", View: Mixes, Key: StudyKey };
const recovery: PaneView = { id: "recovery", label: "Recovery", View: Recovery, Key: StudyKey };

/** In slow motion these would be taken for the time on stage. */
const TIMED = ["runtime_s", "transactions_per_s"];

export const persistence: Lab = {
  id: "persistence",
  noun: "engine",
  noSwapFromNow: "An engine cannot change during a run, so the new one runs from the start.",
  views: (picture) =>
    isStepped(picture)
      ? [structures, traffic, costs, wear, search]
      : [traffic, structures, costs, wear, mixes, recovery],
  figures: (picture) =>
    isStepped(picture)
      ? ["nvm_stores", "flushes", "fences", "acknowledged"]
      : ["transactions_per_s", "nvm_stores", "nvm_loads", "footprint_bytes"],
  relabel(metric, picture) {
    if (isStepped(picture) && TIMED.includes(metric.key)) return null;
    if (metric.unit === "/s") return { ...metric, unit: "", write: shortCount };
    if (metric.unit === "×")
      return { ...metric, write: (times) => (known(times) ? `${times.toFixed(1)}×` : UNKNOWN) };
    return metric.unit === "%" ? { ...metric, write: percent, incomparable: true } : metric;
  },
  counts: [
    "nvm_stores",
    "nvm_loads",
    "data_stores",
    "log_stores",
    "index_stores",
    "flushes",
    "fences",
    "acknowledged",
    "aborted",
  ],
  decision: "checkpoint, flush or compaction",
  workEvent: "device full",
  Options,
  PaneSettings,
  Failure: FailureAtEnd,
  useDetails: details,
  dots: () => [{ noun: "cache line" }],
  hint: (picture) =>
    isStepped(picture)
      ? "Step through it, and pull the power wherever you like. You can also change the statements, below the panes."
      : "Pull the power at any time, and watch the engines recover.",
  stops: (picture) =>
    isStepped(picture) ? range(1 + Math.max(...picture.lanes.map(({ run }) => run.result.duration_s))) : [],
  countsSteps: isStepped,
  dock: (picture) => (isStepped(picture) ? { id: "steps", label: "Steps", View: StepBar } : undefined),
  forms: () => [
    { label: "Device", tables: ["device", "costs"] },
    { label: "Workload", tables: ["workload", "safeguards"], runKeys: ["seed"] },
    { label: "Machine", tables: ["machine"] },
  ],
};
