// The VMs of a run, and how they are written and coloured.
import { hcl } from "d3";
import type { MachineView, NodeView, VmClass, VmView } from "../../engine/generated";
import { ownPart, type Run } from "../../state/run";
import { known, type Maybe, percent } from "../../ui/format";

export const CLASSES: VmClass[] = ["sheep", "rabbit", "devil"];

export const resultOf = (run: Run) => ownPart(run.result.vm);
export const vmsOf = (run: Run): VmView[] => resultOf(run).vms;

export const ofSolo = (share: Maybe) => percent(known(share) ? 100 * share : share);

const GOLDEN_ANGLE = 137.508;

/** Light enough for `INK` in both themes. VMs that arrive in turn differ most. */
export const vmColour = (vm: number) => hcl(235 + GOLDEN_ANGLE * vm, 44, vm % 3 === 1 ? 66 : 77).formatHex();
export const INK = "#0d1014";

/** The node of each core. */
export const coreNodes = ({ nodes }: MachineView) =>
  nodes.flatMap(({ cpu_count }, node) => Array.from({ length: cpu_count }, () => node));

export const serverIds = ({ nodes }: MachineView) => [...new Set(nodes.map(({ server }) => server))];

/** `0–5`, or `0, 2, 8`. */
export function idRanges(ids: number[]): string {
  const starts = ids.filter((id, i) => ids[i - 1] !== id - 1);
  const ends = ids.filter((id, i) => ids[i + 1] !== id + 1);
  return starts.map((start, i) => (start === ends[i] ? start : `${start}–${ends[i]}`)).join(", ");
}

/** A menu of nodes by id, under a prompt. */
export const nodeOptions = (prompt: string, nodes: NodeView[]) => [
  { id: "", label: prompt },
  ...nodes.map(({ id }) => ({ id: `${id}`, label: `Node ${id}` })),
];
