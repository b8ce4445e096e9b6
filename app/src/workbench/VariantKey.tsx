import { changeTime, setInVariant } from "../state/actions";
import { useClock } from "../state/clock";
import { valueIn } from "../state/reaching";
import { useView } from "../state/view";
import { KeySetting } from "./KeySetting";
import type { PaneProps } from "./lab";

interface Props extends PaneProps {
  name: string;
  /** Where the run knows the value in force better than the scenario's text does. */
  value?: unknown;
  /** It applies from the time that the user has chosen. */
  midRun?: boolean;
}

/** One variant's own value of a key. */
export function VariantKey({ picture, lane, name, value, midRun }: Props) {
  const fromNow = useView((view) => view.fromNow && midRun);
  const written = useClock(({ time }) => valueIn(picture.scenario, lane.index, name, fromNow ? time : 0));
  return (
    <KeySetting
      picture={picture}
      name={name}
      value={value ?? written}
      onChange={(value) => setInVariant(lane, name, value, midRun ? changeTime() : null)}
    />
  );
}
