// Which numbers stand at the foot of a pane, and under what names.
import type { MetricInfo } from "../../engine/generated";
import type { Picture } from "../../state/session";

export const COUNTS = ["faults", "write_backs", "repairs", "timeouts", "pages_lost", "network_bytes"];

export function figures({ lanes }: Picture): string[] {
  const any = (key: string) => lanes.some(({ run }) => run.result.metrics[key]);
  // A rate says nothing over a handful of references.
  const few = lanes.every(({ run }) => run.result.paging?.table);
  const trouble = ["pages_lost", "repairs", "timeouts"].filter(any).slice(0, 2);
  if (few) return ["faults", ...trouble, "write_backs", "network_bytes", "remote_bytes_stored"];
  // Variants that differ in threads are about throughput.
  const unequal = new Set(lanes.map(({ run }) => run.result.paging?.setups[0]?.threads)).size > 1;
  if (unequal) return ["throughput_gbit", "fault_us", ...trouble, "faults", "remote_bytes_stored"];
  return [
    "faults",
    "fault_us",
    ...(trouble.length > 0 ? trouble : ["throughput_gbit"]),
    "remote_bytes_stored",
  ];
}

/** The unit is too long to stand beside the number in a narrow pane. */
export const relabel = (metric: MetricInfo): MetricInfo =>
  metric.unit === "Gbit/s"
    ? { ...metric, label: `${metric.label} (Gbit/s)`, short_label: "Paging, Gbit/s", unit: "" }
    : metric;
