// One variant's own runtime and safeguards: only those that matter for its scheme and its work.
import type { PaneProps } from "../../../workbench/lab";
import { VariantKey } from "../../../workbench/VariantKey";
import { isStructure, kindOf, setupAt } from "../setup";
import { Safeguards } from "./Safeguards";

export function PaneSettings(pane: PaneProps) {
  const { picture, lane } = pane;
  const [kind, frees] = [kindOf(picture), isStructure(picture)];
  if (!setupAt(lane, 0).quiesces)
    return (
      <p className="muted">
        This scheme never drops stale data on a schedule, so it has no period and no safeguards.
      </p>
    );
  return (
    <>
      <VariantKey {...pane} name="runtime.period_us" midRun />
      {frees && <VariantKey {...pane} name="runtime.margin_ticks" midRun />}
      <h3 className="from-start">Safeguards</h3>
      <Safeguards {...pane} />
      <h3 className="from-start">Always from the start</h3>
      <VariantKey {...pane} name="runtime.skew_ticks" />
      <VariantKey {...pane} name="runtime.invalidate" />
      {(frees || kind === "trace") && <VariantKey {...pane} name="runtime.writers" />}
      {kind === "pagerank" && <VariantKey {...pane} name="workload.slack" />}
    </>
  );
}
