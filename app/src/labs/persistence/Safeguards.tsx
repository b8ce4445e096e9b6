// A variant's switches for each flush and fence.
import { setInVariant } from "../../state/actions";
import { valueIn } from "../../state/reaching";
import { DataTable } from "../../ui/DataTable";
import type { PaneProps } from "../../workbench/lab";

const SITES = ["data", "log", "index", "commit"];
const BEFORE_ANY_EVENT = -1;

export function Safeguards({ picture, lane }: PaneProps) {
  const toggle = (kind: string, site: string) => {
    const key = `safeguards.${kind.toLowerCase()}_${site}`;
    const on = valueIn(picture.scenario, lane.index, key, BEFORE_ANY_EVENT) === true;
    return (
      <button
        type="button"
        role="switch"
        className="switch"
        aria-label={`${kind} the ${site}`}
        aria-checked={on}
        onClick={() => setInVariant(lane, key, !on)}
      />
    );
  };
  const sites = SITES.map((site) => ({ head: site, cell: (kind: string) => toggle(kind, site) }));
  return (
    <DataTable
      className="device-safeguards"
      rows={["Flush", "Fence"]}
      columns={[{ cell: String }, ...sites]}
    />
  );
}

export const PaneSettings = (pane: PaneProps) => (
  <>
    <p className="from-start">Safeguards, from the start</p>
    <Safeguards {...pane} />
  </>
);
