// The head of a pane: its replacement policy and its RAID level.
import { choicesOf } from "../../../editor/schema";
import { setInVariant } from "../../../state/actions";
import type { Lane } from "../../../state/session";
import { Popover } from "../../../ui/Popover";
import { useField } from "../../../workbench/KeySetting";
import type { PaneProps } from "../../../workbench/lab";
import { PolicyMenu } from "../../../workbench/PolicyMenu";
import { setupAt } from "../setup";

function LevelMenu({ picture, lane }: PaneProps) {
  const field = useField(picture, "raid.level");
  const { level, level_label } = setupAt(lane, 0);
  const choose = (value: string) => value !== level && setInVariant(lane, "raid.level", value);
  return (
    <Popover
      label={`RAID level: ${level_label}`}
      className="select policy"
      face={<span className="clipped">{level_label}</span>}
    >
      {(close) => (
        <div className="entries">
          {choicesOf(field).map(({ value, label, help }) => (
            <button
              key={value}
              type="button"
              className="entry"
              aria-current={value === level}
              onClick={() => {
                choose(value);
                close();
              }}
            >
              <strong>{label}</strong> <span className="summary">{help}</span>
            </button>
          ))}
        </div>
      )}
    </Popover>
  );
}

/** What the variant's name says beyond its two menus. */
function remainder(lane: Lane): string {
  const { variant } = lane;
  const said = [variant.policies[0]?.label, setupAt(lane, 0).level_label];
  return variant.label
    .split(", ")
    .filter((part) => !said.includes(part))
    .join(", ");
}

export function PaneMenus(pane: PaneProps) {
  return (
    <>
      <div className="pane-menus">
        <PolicyMenu {...pane} plain />
        <LevelMenu {...pane} />
      </div>
      {pane.picture.lanes.some(remainder) && (
        <p className="pane-name clipped" title={pane.lane.variant.label}>
          {pane.lane.variant.label}
        </p>
      )}
    </>
  );
}
