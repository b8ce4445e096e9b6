import { changeTime, setInVariant } from "../../../state/actions";
import { useClock } from "../../../state/clock";
import { valueIn } from "../../../state/reaching";
import { useView } from "../../../state/view";
import { KeySetting } from "../../../workbench/KeySetting";
import type { PaneProps } from "../../../workbench/lab";

/** One variant's own value of a key. With `midRun`, it applies from the time that the user has chosen. */
export function VariantKey({ picture, lane, name, midRun }: PaneProps & { name: string; midRun?: boolean }) {
  const fromNow = useView((view) => view.fromNow && midRun);
  const value = useClock(({ time }) => valueIn(picture.scenario, lane.index, name, fromNow ? time : 0));
  return (
    <KeySetting
      picture={picture}
      name={name}
      value={value}
      onChange={(value) => setInVariant(lane, name, value, midRun ? changeTime() : null)}
    />
  );
}
