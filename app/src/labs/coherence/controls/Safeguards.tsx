// A variant's safeguards: their switches, and the warning while some are off.
import { is } from "../../../editor/schema";
import type { Picture } from "../../../state/session";
import { plural } from "../../../ui/format";
import { useField } from "../../../workbench/KeySetting";
import type { PaneProps } from "../../../workbench/lab";
import { VariantKey } from "../../../workbench/VariantKey";
import { type Kind, kindOf, useSetup } from "../setup";

/** Work that frees nothing needs only a few. */
const NEEDED: Partial<Record<Kind, string[]>> = {
  loads: ["flush_stale"],
  pagerank: ["flush_stale"],
  trace: ["flush_stale", "exclude_writers", "writers_invalidate"],
};

/** Those that matter for the work. */
export function useSafeguards(picture: Picture) {
  const table = useField(picture, "safeguards");
  const all = table && is(table, "group") ? table.shape.fields : [];
  return all.filter(({ name }) => NEEDED[kindOf(picture)]?.includes(name) ?? true);
}

export function Safeguards(pane: PaneProps) {
  return useSafeguards(pane.picture).map(({ name }) => (
    <VariantKey key={name} {...pane} name={`safeguards.${name}`} midRun />
  ));
}

/** The names of those that are off at the playhead. */
export function useSafeguardsOff({ picture, lane }: PaneProps): string[] {
  const { quiesces, safeguards_off } = useSetup(lane);
  return useSafeguards(picture).flatMap(({ name, label }) =>
    quiesces && safeguards_off.includes(name) ? label : [],
  );
}

export function SafeguardFlag(pane: PaneProps) {
  const off = useSafeguardsOff(pane);
  if (off.length === 0) return null;
  return (
    <p className="safeguard-flag" title={off.join(", ")}>
      {plural(off.length, "safeguard")} off
    </p>
  );
}
