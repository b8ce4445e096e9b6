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

const THREADS: FieldInfo = {
  key: "threads",
  label: "Threads",
  help: "The total on the host",
  empty: "one per core",
};

export const FIELDS: Record<WorkloadKind, FieldInfo[]> = {
  llm: [
    { key: "size", label: "Size of the weights", help: "The size of the model’s file", first: "40 GB" },
    {
      key: "active",
      label: "Active share",
      help: "For a mixture of experts: the share of the weights that a token reads, such as 37/671. With GPUs, the share of the experts: 8/256",
      empty: "100%",
    },
    { key: "users", label: "Users", help: "How many generate tokens at once", empty: "1" },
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
      help: "What the GPUs add to each token",
      empty: "assumed",
      isRare: true,
    },
    {
      key: "model",
      label: "Model’s file",
      help: "To put in the commands",
      empty: "model.gguf",
      isRare: true,
    },
  ],
  database: [
    { key: "size", label: "Buffer pool size", help: "Such as PostgreSQL’s shared_buffers", first: "200 GiB" },
    { key: "threads", label: "Workers", help: "How many are busy at once", empty: "one per CPU" },
  ],
  instances: [
    { key: "count", label: "How many", help: "Processes or VMs", first: "8", empty: "one per socket" },
    { key: "size", label: "Memory of each", help: "Such as 32 GiB", first: "32 GiB" },
    { key: "threads", label: "CPUs of each", help: "How many it keeps busy", empty: "even share" },
  ],
  openmp: [
    {
      key: "size",
      label: "Size of the arrays",
      help: "All the data that the loops pass over",
      first: "64 GiB",
    },
    {
      key: "written",
      label: "Share written",
      help: "a = b + c writes one array of three: 1/3",
      empty: "1/3",
    },
    THREADS,
  ],
};
