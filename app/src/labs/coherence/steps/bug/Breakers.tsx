import { setInVariant } from "../../../../state/actions";
import { Switch } from "../../../../ui/Field";
import type { PaneProps } from "../../../../workbench/lab";
import { useSafeguards } from "../../controls/Safeguards";
import { useSetup } from "../../setup";

/** The pane's safeguards, to switch off and search again. */
export function Breakers({ picture, lane }: PaneProps) {
  const safeguards = useSafeguards(picture);
  const { quiesces, safeguards_off } = useSetup(lane, false);
  if (!quiesces) return null;

  return (
    <fieldset className="breakers">
      <legend>Break it: switch a safeguard off</legend>
      {safeguards.map(({ name, label, help = "" }) => (
        <div key={name} title={help}>
          <Switch
            label={label}
            help={help}
            on={!safeguards_off.includes(name)}
            onChange={(on) => setInVariant(lane, `safeguards.${name}`, on)}
          />
        </div>
      ))}
    </fieldset>
  );
}
