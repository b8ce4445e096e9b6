// The plan's form as one text, which the address and the history keep. Its figures stay as they were typed.
import type { PlanForm, PlanHost, WorkloadKind } from "../engine/generated";
import { openPage } from "../state/actions";
import { setForm, useForms } from "../state/forms";
import { FIELDS, type FieldKey } from "./fields";

const VERSION = 1;

export interface Sheet {
  workload: WorkloadKind;
  /** The id of a built-in machine, or empty for the pasted host. */
  machine: string;
  pasted: string;
  cpu: string;
  emptyHost: boolean;
  vms: boolean;
  /** The id of the option that is explained, or empty for the best. */
  option: string;
  /** By `workload.key`, so that each workload keeps its own. */
  typed: Record<string, string>;
}

const FRESH: Sheet = {
  workload: "llm",
  machine: "epyc-nps1",
  pasted: "",
  cpu: "",
  emptyHost: false,
  vms: false,
  option: "",
  typed: {},
};

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/** Null for a text that is damaged, or from a newer numalab. */
export function readSheet(text: string): Sheet | null {
  if (!text) return FRESH;
  try {
    const { version, ...stored } = JSON.parse(text);
    const sheet: Sheet = { ...FRESH, ...stored };
    const isSound =
      version === VERSION &&
      Object.entries(FRESH).every(([key, fresh]) => typeof sheet[key as keyof Sheet] === typeof fresh) &&
      Object.hasOwn(FIELDS, sheet.workload) &&
      isTable(sheet.typed) &&
      Object.values(sheet.typed).every((value) => typeof value === "string");
    return isSound ? sheet : null;
  } catch {
    return null;
  }
}

export function changeSheet(change: Partial<Sheet>): void {
  const sheet = readSheet(useForms.getState().plan) ?? FRESH;
  setForm("plan", JSON.stringify({ version: VERSION, ...sheet, ...change }));
}

export const typedIn = ({ workload, typed }: Sheet, key: FieldKey) =>
  typed[`${workload}.${key}`] ?? FIELDS[workload].find((field) => field.key === key)?.first ?? "";

export const takeHost = (pasted: string) => changeSheet({ machine: "", pasted, cpu: "", option: "" });

/** Opens the page on a host's description, such as the output of `numactl -H`. */
export function planOn(hostText: string): void {
  openPage("plan");
  takeHost(hostText);
}

export function requestOf(sheet: Sheet): { host: PlanHost; form: PlanForm } {
  const typed = (key: FieldKey) => typedIn(sheet, key);
  return {
    host: sheet.machine ? { text: sheet.machine, cpu: "" } : { text: sheet.pasted, cpu: sheet.cpu },
    form: {
      workload: sheet.workload,
      size: typed("size"),
      threads: typed("threads"),
      active: typed("active"),
      users: typed("users"),
      gpu: typed("gpu"),
      gpu_ms: typed("gpu_ms"),
      model: typed("model"),
      count: typed("count"),
      written: typed("written"),
      vms: sheet.vms,
      command: [],
      empty_host: sheet.emptyHost,
    },
  };
}
