// Reading the lab's scenarios and runs.

import type { DeviceStep, PersistenceCloseUp } from "../../engine/generated";
import { valueAt } from "../../state/document";
import { ownPart, type Run } from "../../state/run";
import { type Picture, useSession } from "../../state/session";
import { stepIndex } from "../../state/stops";

export const KINDS = ["data", "log", "index"] as const;
export type Kind = (typeof KINDS)[number];

export const DUTIES = [
  ["storage_pct", "Storage"],
  ["recovery_pct", "Logging"],
  ["index_pct", "Index"],
  ["other_pct", "Other"],
] as const;

export const UNFENCED =
  "Cache lines that have been flushed, but may not have arrived. A crash may still lose them.";

export const metricHelp = (key: string) =>
  useSession.getState().picture?.entry.metrics.find((metric) => metric.key === key)?.help;

export const PARTS = ["CPU", "Cache", "Device"];
/** By link. */
export const FLOWS = [
  "Stores to the cache",
  "Loads from the cache",
  "Stores to the device",
  "Loads from the device",
];

export const isStepped = ({ scenario }: Picture) => valueAt(scenario.document, "workload.kind") === "typed";

export const resultOf = (run: Run) => ownPart(run.result.persistence);

export const stepAt = (run: Run, time: number): DeviceStep | undefined => {
  const { steps } = resultOf(run);
  return steps[Math.min(steps.length - 1, stepIndex(time))];
};

/** Without the device's own bookkeeping. */
export const ownAreas = (now: PersistenceCloseUp | undefined) =>
  now?.areas.filter(({ name }) => name !== "root block" && name !== "file table") ?? [];

/** What a step belongs to. */
export const phaseOf = (run: Run, { statement, recovering }: DeviceStep) =>
  recovering ? "recovery" : (resultOf(run).statements[statement ?? -1] ?? "");
