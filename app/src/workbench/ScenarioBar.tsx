// "Run [work] on [machine] with […]": the few choices that shape a scenario.

import { edit, openBuiltIn } from "../state/actions";
import { useSamplesOf } from "../state/catalog";
import { openSample } from "../state/opening";
import type { Picture } from "../state/session";
import { useView } from "../state/view";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Popover } from "../ui/Popover";
import { Select } from "../ui/Select";
import { useLab, useNoun } from "./lab";
import { openScript, PolicyList, SCRIPT } from "./PolicyMenu";
import { SideToggle } from "./SideToggle";
import { SimulatedNote } from "./SimulatedNote";

export const MOST_PANES = 4;

function WorkChoice({ picture: { scenario, entry } }: { picture: Picture }) {
  const { scenarios } = entry;
  const samples = useSamplesOf(entry.id);
  const current = scenario.trace
    ? samples.find(({ file }) => file === scenario.trace?.name)?.file
    : scenarios.find(({ title }) => title === scenario.title)?.id;
  const choose = (value: string) => {
    const sample = samples.find(({ file }) => file === value);
    if (sample) openSample(sample);
    else openBuiltIn({ id: value, lab: entry.id });
  };
  return (
    <label>
      Run
      <Select
        label="Scenario"
        value={current ?? ""}
        onChange={choose}
        options={[
          !current && { id: "", label: scenario.title || "Untitled scenario" },
          ...scenarios.map(({ id, title }) => ({ id, label: title, group: "Modelled workloads" })),
          ...samples.map(({ file, title }) => ({ id: file, label: title, group: "Real recordings" })),
        ]}
      />
    </label>
  );
}

function AddPolicy({ picture }: { picture: Picture }) {
  const noun = useNoun();
  const label = `Add ${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`;
  const face = (
    <>
      <Icon name="plus" /> <span className="words">{label}</span>
    </>
  );
  return (
    <Popover label={label} className="button quiet" face={face} disabled={picture.lanes.length >= MOST_PANES}>
      {(close) => (
        <PolicyList
          picture={picture}
          onChoose={(policy) => {
            edit({ kind: "add_policy", policy });
            if (policy === SCRIPT) openScript();
            close();
          }}
        />
      )}
    </Popover>
  );
}

export function ScenarioBar({ picture }: { picture: Picture }) {
  const { Options } = useLab();
  const side = useView((view) => view.side);
  return (
    <div className="sentence">
      <WorkChoice picture={picture} />
      <Options picture={picture} />
      <SimulatedNote trace={picture.scenario.trace} />
      <div className="tools">
        <AddPolicy picture={picture} />
        <Button
          look="quiet"
          aria-label="Edit"
          title="Edit"
          aria-pressed={side === "editor"}
          onClick={() => useView.setState({ side: side === "editor" ? "inspector" : "editor" })}
        >
          <Icon name="edit" /> <span className="words">Edit</span>
        </Button>
        <SideToggle />
      </div>
    </div>
  );
}
