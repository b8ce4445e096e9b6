// Labels and columns. A recording of page faults changes what several of the metrics mean.
import type { MetricInfo } from "../../engine/generated";
import { machineOf, type Picture } from "../../state/session";
import { bytes } from "../../ui/format";
import type { Column } from "../../workbench/lab";
import { typedText } from "./typed/requests";

const MOST_NODE_COLUMNS = 16;

export function relabel(metric: MetricInfo, picture: Picture): MetricInfo | null {
  // Typed requests come at a set pace, and one alone is always out of balance.
  if (typedText(picture) && /^runtime_s|imbalance/.test(metric.key)) return null;
  if (!picture.faults) return metric;
  if (metric.key !== "local_pct") return metric;
  const label = "Local repeat faults";
  const help =
    "Of the faults on a page after its first, the share that came from the node that holds the page.";
  return { ...metric, label, short_label: label, help };
}

export function heads({ entry, scenario }: Picture): Record<string, [string, string?]> {
  const metric = (key: string) => entry.metrics.find((each) => each.key === key);
  return {
    ...(scenario.trace && { speedup: ["Speed-up", "of the wait for memory"] }),
    stall_s: [metric("stall_s")?.short_label ?? "", "sum over threads"],
  };
}

/** Faults cannot tell time, so policies are compared by where they leave the pages. */
export function columns({ faults, scenario }: Picture): Column[] {
  if (!faults) return [];
  return machineOf(scenario)
    .nodes.flatMap(({ id, memory_bytes }, node): Column[] =>
      memory_bytes ? [{ head: `On node ${id}`, read: (row) => bytes(row.bytes_per_node[node]) }] : [],
    )
    .slice(0, MOST_NODE_COLUMNS);
}
