// Lets one more VM arrive at the playhead, under every mapper.
import { useState } from "react";
import { choicesOf, fieldAt, is } from "../../editor/schema";
import { applyEdits } from "../../state/actions";
import { useClock } from "../../state/clock";
import { type Picture, report } from "../../state/session";
import { select } from "../../state/view";
import { Button } from "../../ui/Button";
import { capitalised, moment } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { Popover } from "../../ui/Popover";
import { Select } from "../../ui/Select";
import { listedVms, timeForEdit } from "./edits";
import { resultOf } from "./vms";

function Form({ picture, close }: { picture: Picture; close: () => void }) {
  const offered = picture.lanes[0] ? resultOf(picture.lanes[0].run).offered : [];
  const [application, setApplication] = useState("fft");
  const [size, setSize] = useState("small");
  const when = useClock(({ duration }) => moment(timeForEdit(picture), duration));
  const add = () => {
    const vms = listedVms(picture);
    let number = 1;
    const nameOf = () => `${application.slice(0, 32)}-${number}`;
    while (vms.some(({ name }) => name === nameOf())) number++;
    const value = { name: nameOf(), application, size, arrives_s: timeForEdit(picture) };
    close();
    applyEdits([{ kind: "set", key: `workload.vms.${vms.length}`, value }]).then(
      () => select({ kind: "vm", vm: vms.length }),
      report("The VM could not be added"),
    );
  };
  const applications = offered.map(({ name, class: kind }) => ({
    id: name,
    label: `${name} (${capitalised(kind)})`,
  }));
  const sizes = sizeOptions(picture).map(({ id, label, help }) => ({ id, label: `${label}: ${help}` }));
  return (
    <div className="settings">
      <h2>Add a VM</h2>
      <label className="spread">
        Application
        <Select options={applications} value={application} onChange={setApplication} />
      </label>
      <label className="spread">
        Size
        <Select options={sizes} value={size} onChange={setSize} />
      </label>
      <Button look="primary" onClick={add}>
        Add it at {when}
      </Button>
    </div>
  );
}

function sizeOptions({ entry }: Picture) {
  const vms = fieldAt(entry.schema, "workload.vms");
  const size = vms && is(vms, "rows") ? vms.shape.fields.find(({ name }) => name === "size") : undefined;
  return choicesOf(size);
}

export function AddVm({ picture }: { picture: Picture }) {
  const face = (
    <>
      <Icon name="plus" /> Add a VM
    </>
  );
  return (
    <Popover label="Add a VM" className="button" face={face}>
      {(close) => <Form picture={picture} close={close} />}
    </Popover>
  );
}
