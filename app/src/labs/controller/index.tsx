// The memory controller lab: what it adds to the workbench.
import { valueAt } from "../../state/document";
import type { Picture } from "../../state/session";
import { count, known, UNKNOWN } from "../../ui/format";
import { ChoiceInForce } from "../../workbench/ChoiceInForce";
import type { Lab, PaneView, Views } from "../../workbench/lab";
import { TypedWork } from "../../workbench/TypedWork";
import { Banks } from "./Banks";
import { Cache } from "./Cache";
import { details } from "./details";
import { BanksKey, CacheKey, LoadKey, ProgramsKey, RingsKey, TimingKey } from "./keys";
import { Load } from "./Load";
import { Programs } from "./Programs";
import { Rings } from "./Rings";
import { hasPrograms, isOfNode, isTyped, resultOf, times } from "./runs";
import { Timing } from "./Timing";
import "./controller.css";

const banks: PaneView = { id: "banks", label: "Banks", View: Banks, Key: BanksKey };
const timing: PaneView = { id: "timing", label: "Timing", View: Timing, Key: TimingKey };
const programs: PaneView = { id: "programs", label: "Programs", View: Programs, Key: ProgramsKey };
const rings: PaneView = { id: "rings", label: "Rings", View: Rings, Key: RingsKey };
const cache: PaneView = { id: "cache", label: "Cache", View: Cache, Key: CacheKey };
const load: PaneView = { id: "load", label: "Load", View: Load, Key: LoadKey };

const has = ({ lanes }: Picture, key: string) => lanes.some(({ run }) => known(run.result.metrics[key]));

function views(picture: Picture): Views {
  const rest = [programs, ...(has(picture, "cache_hit_pct") ? [cache] : []), load];
  if (has(picture, "deflections")) return [rings, banks, timing, ...rest];
  return isTyped(picture) ? [timing, banks, ...rest] : [banks, timing, ...rest];
}

function figures(picture: Picture): string[] {
  if (isOfNode(picture)) return ["latency_ns", "bandwidth_gbps", "row_hit_pct", "turnarounds"];
  const first = hasPrograms(picture) ? ["max_slowdown", "mean_slowdown"] : ["activates", "bandwidth_gbps"];
  if (has(picture, "deflections")) return [...first, "flit_latency_ns", "deflections"];
  if (has(picture, "fast_read_pct")) return [...first, "fast_read_pct", "row_hit_pct"];
  if (has(picture, "write_row_hit_pct")) return [...first, "write_row_hit_pct", "turnarounds"];
  return [...first, "row_hit_pct", "latency_ns"];
}

function hint(picture: Picture): string {
  if (isTyped(picture))
    return "Step from command to command, and click one to see why it waited. Type requests of your own above: a program’s letter, read or write, a bank and a row.";
  const next = isOfNode(picture)
    ? "To see an unfair scheduler, choose the scenario “A stream starves its neighbours”."
    : "Swap the scheduler at the head of a pane.";
  return `Under Banks or Timing, click a request to see why it waits. ${next}`;
}

const STANDARDS = ["ddr4-2400", "ddr4-3200", "ddr5-4800"];

function Options({ picture }: { picture: Picture }) {
  return (
    <span className="phrase">
      <span>on</span>
      <ChoiceInForce
        picture={picture}
        name="channel.standard"
        label="Standard"
        choices={() => STANDARDS}
        write={(id) => id.toUpperCase()}
      />
      {isTyped(picture) && (
        <TypedWork
          name="workload.requests"
          text={String(valueAt(picture.scenario.document, "workload.requests"))
            .trim()
            .replace(/;?\s*\n/g, "; ")}
          className="field mc-typed"
          aria-label="Requests: a program’s letter, read or write, a bank and a row"
        />
      )}
    </span>
  );
}

export const controller: Lab = {
  id: "controller",
  noun: "scheduler",
  labelsNameHardware: true,
  views,
  figures,
  relabel(metric, picture) {
    // Programs run for a fixed time, and in slow motion a time would be taken for the one on stage.
    const isFixed = hasPrograms(picture) ? ["runtime_s", "cycles"] : isTyped(picture) ? ["runtime_s"] : [];
    if (isFixed.includes(metric.key) || !has(picture, metric.key)) return null;
    if (metric.unit === "×") return { ...metric, write: times };
    if (metric.key.endsWith("speedup"))
      return { ...metric, write: (value) => (known(value) ? value.toFixed(2) : UNKNOWN) };
    return metric.key === "cycles" ? { ...metric, write: count } : metric;
  },
  cumulative: () => true,
  charted: (picture) => (hasPrograms(picture) ? figures(picture)[0] : "requests"),
  counts: ["requests", "activates", "refreshes", "turnarounds", "deflections"],
  Options,
  useDetails: details,
  dots: () => [],
  hint,
  stops: (picture) =>
    isTyped(picture) ? picture.lanes.flatMap(({ run }) => resultOf(run).command_clocks) : [],
  countsSteps: isTyped,
  forms: () => [
    { label: "Workload", tables: ["workload", "cores"], runKeys: ["seed"] },
    { label: "Channel", tables: ["channel", "queues", "timing", "pcm"] },
    { label: "Cache and rings", tables: ["cache", "rings"] },
  ],
};
