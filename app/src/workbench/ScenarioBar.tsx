// "Run [work] on [machine] with […]": the few choices that shape a scenario.

import { edit, openBuiltIn } from "../state/actions";
import { useSamplesOf } from "../state/catalog";
import { openSample } from "../state/opening";
import type { Picture } from "../state/session";
import { useView } from "../state/view";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Popover } from "../ui/Popover";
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
      <select
        className="select"
        aria-label="Scenario"
        value={current ?? ""}
        onChange={(event) => choose(event.target.value)}
      >
        {!current && <option value="">{scenario.title || "Untitled scenario"}</option>}
        <optgroup label="Modelled workloads">
          {scenarios.map(({ id, title }) => (
            <option key={id} value={id}>
              {title}
            </option>
          ))}
        </optgroup>
        <optgroup label="Real recordings" hidden={samples.length === 0}>
          {samples.map(({ file, title }) => (
            <option key={file} value={file}>
              {title}
            </option>
          ))}
        </optgroup>
      </select>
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
