// What the form asks of each workload. The engine reads the answers, and has the defaults.
import type { PlanForm, WorkloadKind } from "../engine/generated";

export type FieldKey = Exclude<keyof PlanForm, "workload" | "vms" | "command" | "empty_host">;

export interface FieldInfo {
  key: FieldKey;
  label: string;
  help: string;
  /** What the field holds at first. */
  first?: string;
  /** What an empty field means. */
  empty?: string;
  /** Shown on request. */
  isRare?: boolean;
}

export const WORKLOADS: { id: WorkloadKind; label: string }[] = [
  { id: "llm", label: "LLM" },
  { id: "database", label: "Database" },
  { id: "instances", label: "Instances" },
  { id: "openmp", label: "OpenMP" },
];

const THREADS: FieldInfo = { key: "threads", label: "Threads", help: "In all", empty: "one per core" };

export const FIELDS: Record<WorkloadKind, FieldInfo[]> = {
  llm: [
    { key: "size", label: "Size of the weights", help: "The size of the model’s file", first: "40 GB" },
    {
      key: "active",
      label: "Active share",
      help: "Of a mixture of experts, such as 37/671. Beside GPUs, the share of experts: 8/256",
      empty: "100%",
    },
    { key: "users", label: "Users", help: "How many generate at once", empty: "1" },
    {
      key: "gpu",
      label: "Held on GPUs",
      help: "Weights on GPUs, such as 14 GB",
      empty: "none",
    },
    { ...THREADS, isRare: true },
    {
      key: "gpu_ms",
      label: "GPU time (ms)",
      help: "For each token, if you know it",
      empty: "assumed",
      isRare: true,
    },
    { key: "model", label: "Model’s file", help: "For the launch lines", empty: "model.gguf", isRare: true },
  ],
  database: [
    { key: "size", label: "Size of the pool", help: "Such as shared_buffers", first: "200 GiB" },
    { key: "threads", label: "Workers", help: "How many are busy at once", empty: "one per CPU" },
  ],
  instances: [
    { key: "count", label: "How many", help: "Processes or VMs", first: "8", empty: "one per socket" },
    { key: "size", label: "Memory of each", help: "Such as 32 GiB", first: "32 GiB" },
    { key: "threads", label: "CPUs of each", help: "How many it keeps busy", empty: "even share" },
  ],
  openmp: [
    { key: "size", label: "Size of the arrays", help: "All that a sweep goes through", first: "64 GiB" },
    { key: "written", label: "Share written", help: "In a = b + c, one of three", empty: "1/3" },
    THREADS,
  ],
};
