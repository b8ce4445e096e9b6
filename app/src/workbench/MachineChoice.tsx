// "… on [machine]", and for a host whose speeds are not known, "using [CPU]".
import type { MachineView } from "../engine/generated";
import { edit } from "../state/actions";
import { machineOf, type Picture, useSession } from "../state/session";
import { Select } from "../ui/Select";

function CpuChoice({ machine: { cpu } }: { machine: MachineView }) {
  const families = useSession((session) => session.catalog?.cpus) ?? [];
  const names = cpu && !families.includes(cpu) ? [cpu, ...families] : families;
  return (
    <label>
      using
      <Select
        className="select cpu-choice"
        label="CPU"
        title="The speeds that the machine’s description leaves out are looked up for this CPU"
        value={cpu ?? ""}
        onChange={(name) => edit({ kind: "set", key: "machine.cpu", value: name || null })}
        options={[{ id: "", label: "an unknown CPU" }, ...names.map((id) => ({ id, label: id }))]}
      />
    </label>
  );
}

export function MachineChoice({ picture: { scenario } }: { picture: Picture }) {
  const machines = useSession((session) => session.catalog?.machines) ?? [];
  const { machine_id } = scenario;
  const machine = machineOf(scenario);
  const isStated = ({ origins }: MachineView["nodes"][number]) => origins?.bandwidth === "given";
  const takesCpu = machine_id === null && !machine.nodes.every(isStated);
  return (
    <>
      <label>
        on
        <Select
          label="Machine"
          value={machine_id ?? ""}
          onChange={(value) => edit({ kind: "set", key: "machine", value })}
          options={[
            machine_id === null && { id: "", label: machine.name },
            ...machines.map(({ id, name, summary }) => ({ id, label: name, title: summary })),
          ]}
        />
      </label>
      {takesCpu && <CpuChoice machine={machine} />}
    </>
  );
}
