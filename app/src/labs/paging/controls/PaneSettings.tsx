// One variant's own client and RAID settings.
import { changeTime, setInVariant } from "../../../state/actions";
import { useFromNow } from "../../../state/view";
import { KeySetting } from "../../../workbench/KeySetting";
import type { PaneProps } from "../../../workbench/lab";
import { useSetup } from "../setup";

export function PaneSettings({ picture, lane }: PaneProps) {
  const setup = useSetup(lane, useFromNow());
  const setting = (key: string, value: unknown, midRun: boolean) => (
    <KeySetting
      picture={picture}
      name={key}
      value={value}
      onChange={(value) => setInVariant(lane, key, value, midRun ? changeTime() : null)}
    />
  );
  return (
    <>
      {setting("client.frames", setup.frames, true)}
      {setting("raid.detector", setup.detector, true)}
      <h3 className="from-start">Always from the start</h3>
      {setting("raid.stripes", setup.padded ? "padded" : "ideal", false)}
      {setting("client.seeing", setup.seeing, false)}
      {setting("client.threads", setup.threads, false)}
    </>
  );
}
