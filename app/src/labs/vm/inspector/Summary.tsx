// The VMs by name and colour, and the mapping for libvirt.
import { strToU8, zipSync } from "fflate";
import { useClock } from "../../../state/clock";
import { useCloseUps } from "../../../state/closeUps";
import { saveBlob } from "../../../state/files";
import { type Lane, report } from "../../../state/session";
import { select } from "../../../state/view";
import { Button, LinkButton } from "../../../ui/Button";
import type { PaneProps } from "../../../workbench/lab";
import { ClassMark } from "../marks";
import { vmsOf } from "../vms";

export function VmChips({ lane, only = () => true }: { lane: Lane; only?: (vm: number) => boolean }) {
  return (
    <div className="chips vm-chips">
      {vmsOf(lane.run).map(
        ({ name, class: kind }, vm) =>
          only(vm) && (
            <Button key={name} aria-label={name} onClick={() => select({ kind: "vm", vm })}>
              <ClassMark kind={kind} vm={vm} />
              {name}
            </Button>
          ),
      )}
    </div>
  );
}

/** A file for each running VM. Its number keeps names apart that differ only in what a file's name cannot hold. */
function saveMapping({ run, variant }: Lane): void {
  const seats = useCloseUps.getState()[run.id]?.vm?.vms ?? [];
  const files = vmsOf(run).flatMap(({ name }, vm) => {
    const seat = seats[vm];
    return seat
      ? [[`${vm + 1}-${name.replace(/[^\p{L}\p{N}_-]/gu, "_")}.xml`, strToU8(seat.libvirt)] as const]
      : [];
  });
  const blob = new Blob([zipSync(Object.fromEntries(files))], { type: "application/zip" });
  saveBlob(`${variant.label} mapping`, "zip", blob).catch(report("The mapping could not be saved"));
}

export function Summary({ lane }: PaneProps) {
  const vms = vmsOf(lane.run);
  const refused = useClock(({ time }) =>
    vms.findLast(({ refusal, arrives_s }) => refusal && arrives_s <= time),
  );
  const running = useCloseUps((details) => details[lane.run.id]?.vm?.vms.some(Boolean));
  return (
    <>
      {refused && (
        <p className="caution small" role="note">
          {lane.variant.label} refused {refused.name}. {refused.refusal}
        </p>
      )}
      <VmChips lane={lane} />
      <LinkButton look="small" disabled={!running} onClick={() => saveMapping(lane)}>
        Save the mapping of {lane.variant.label} for libvirt
      </LinkButton>
    </>
  );
}
