import { useFromNow } from "../../../state/view";
import type { PaneProps } from "../../../workbench/lab";
import { VariantKey } from "../../../workbench/VariantKey";
import { useSetup } from "../setup";

export function PaneSettings(pane: PaneProps) {
  const setup = useSetup(pane.lane, useFromNow());
  return (
    <>
      <VariantKey {...pane} name="client.frames" value={setup.frames} midRun />
      <VariantKey {...pane} name="raid.detector" value={setup.detector} midRun />
      <h3 className="from-start">Always from the start</h3>
      <VariantKey {...pane} name="raid.stripes" value={setup.padded ? "padded" : "ideal"} />
      <VariantKey {...pane} name="client.seeing" value={setup.seeing} />
      <VariantKey {...pane} name="client.threads" value={setup.threads} />
    </>
  );
}
