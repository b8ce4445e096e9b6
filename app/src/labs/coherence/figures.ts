// Which numbers stand at the foot of a pane, and how they are written.
import type { MetricInfo } from "../../engine/generated";
import type { Picture } from "../../state/session";
import { duration, known, type Maybe, quantity, scientific } from "../../ui/format";
import type { Metric } from "../../workbench/lab";
import { isSampled, kindOf } from "./setup";
import { NO_BOUND } from "./wording";

/** The worst first. */
const HARMS = ["dangling_references", "type_inconsistencies", "lost_updates", "resolution_failures"];

export const COUNTS = ["stale_reads", ...HARMS, "flushes", "messages", "iterations"];

/** What a sampled trace can only undercount. */
const LOWER_BOUNDS = ["stale_reads", "max_staleness_s", "flushes", "messages", "lost_updates"];

export function figures(picture: Picture): string[] {
  const { lanes } = picture;
  const any = (key: string) => lanes.some(({ run }) => run.result.metrics[key]);
  switch (kindOf(picture)) {
    case "list": {
      const four = ["stale_reads", "resolution_failures", "dangling_references", "type_inconsistencies"];
      // A lost update takes the place of an anomaly that no pane has.
      const spare = any("lost_updates") && (four.findLast((key) => !any(key)) ?? "stale_reads");
      return four.map((key) => (key === spare ? "lost_updates" : key));
    }
    case "hash-table": {
      const stalls = lanes.some(({ run }) =>
        run.result.coherence?.setups.some(({ stalled }) => stalled.length > 0),
      );
      const rest = ["stale_reads", HARMS.find(any) ?? "max_staleness_s"];
      return stalls
        ? ["held_back_bytes", "throughput_mops", ...rest]
        : ["throughput_mops", ...rest, "held_back_bytes"];
    }
    case "loads":
      return ["throughput_mops", "flushing_pct", "miss_pct", "flushes"];
    case "pagerank":
      return ["iterations", "rank_error", "messages", "flushes"];
    case "trace":
      return ["stale_reads", "max_staleness_s", "flushes", "messages"];
  }
}

const throughput = (millions: Maybe) =>
  known(millions) && millions >= 1000 ? quantity(millions / 1000, "G/s") : quantity(millions, "M/s");

export function relabel(metric: MetricInfo, picture: Picture): Metric | null {
  // The list runs in slow motion, and a trace keeps its own times under every scheme.
  const untimed = ["list", "trace"].includes(kindOf(picture));
  switch (metric.key) {
    case "runtime_s":
      return untimed ? null : metric;
    case "throughput_mops":
      return untimed ? null : { ...metric, write: throughput };
    case "rank_error":
      return { ...metric, write: scientific, incomparable: true };
    case "staleness_bound_s":
      return { ...metric, write: (bound) => (known(bound) ? duration(bound) : NO_BOUND) };
    default:
      return isSampled(picture) && LOWER_BOUNDS.includes(metric.key)
        ? { ...metric, atLeast: true, incomparable: true }
        : metric;
  }
}
