// Moving and removing VMs, as edits of the scenario.

import { edit, playheadForEdit } from "../../state/actions";
import { asArray, asTable, valueAt } from "../../state/document";
import type { Lane, Picture } from "../../state/session";

export const listedVms = ({ scenario }: Picture) =>
  asArray(valueAt(scenario.document, "workload.vms")).map(asTable);

const epochS = ({ scenario }: Picture) => Number(valueAt(scenario.document, "epoch_ms")) / 1000;

/** The playhead, or the last epoch if the run has ended. */
export function timeForEdit(picture: Picture): number {
  const last = Number(valueAt(picture.scenario.document, "duration_s")) - epochS(picture);
  return Math.max(0, Math.min(playheadForEdit(), last));
}

/** `node` is an id. */
export const moveVm = (picture: Picture, lane: Lane, vm: string, node: number) =>
  edit({
    kind: "add_event",
    variant: lane.index,
    action: { move_vm: { vm, node } },
    at_s: timeForEdit(picture),
  });

/** A VM that has yet to run is struck from the scenario. Any other leaves at the playhead. */
export function removeVm(picture: Picture, name: string, hasRun: boolean): void {
  const vms = listedVms(picture);
  const [index, now] = [vms.findIndex((each) => each.name === name), timeForEdit(picture)];
  const key = `workload.vms.${index}`;
  const leaves = hasRun && now > Number(vms[index]?.arrives_s ?? 0);
  edit(leaves ? { kind: "set", key: `${key}.leaves_s`, value: now } : { kind: "set", key, value: null });
}
