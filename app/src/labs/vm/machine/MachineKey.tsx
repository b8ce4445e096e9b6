import { KeyItem, LoadRamp } from "../../../stage/Key";
import { ClassMark } from "../marks";
import { CLASSES } from "../vms";

const TRAITS = {
  sheep: "Sheep: needs little cache",
  rabbit: "Rabbit: slow if it loses its cache",
  devil: "Devil: floods the shared cache",
};

export const ClassKey = () =>
  CLASSES.map((kind) => (
    <p key={kind} className="key-item">
      <ClassMark kind={kind} />
      {TRAITS[kind]}
    </p>
  ));

export function MachineKey() {
  return (
    <>
      <p>
        Each box in a server is a node. Its squares are cores, in the colour of the VM that uses them. The bar
        beneath is the node’s memory.
      </p>
      <ClassKey />
      <KeyItem mark="overbooked">overbooked core: vCPUs take turns</KeyItem>
      <KeyItem mark="clash">node shared by incompatible VMs</KeyItem>
      <p>A link’s width and colour show its load in each direction:</p>
      <LoadRamp />
    </>
  );
}
