import { useState } from "react";
import type { Verdict } from "../../engine/generated";
import type { Recording } from "../../state/explorer";
import { Command } from "../../ui/Command";
import { Panel } from "../Panel";
import { BeforeAndAfter } from "./BeforeAndAfter";
import { Recipes } from "./Recipes";
import { advisedRow, WhatIf } from "./WhatIf";

export function Decide({ recording, verdict }: { recording: Recording; verdict: Verdict }) {
  const { actions, commands, predictions } = verdict;
  const [policy, setPolicy] = useState(advisedRow(verdict));
  const other = predictions.find((row) => row.policy === policy && policy !== advisedRow(verdict));
  return (
    <div className="decide">
      {actions.map(({ title, text, recipes }) => (
        <Recipes
          key={title}
          title={title.replace(/\.$/, "")}
          // With one action, the verdict above says the same.
          text={actions.length > 1 ? text : null}
          recipes={recipes}
        />
      ))}
      {actions.length === 0 && commands.length > 0 && (
        <Panel title="Record what is missing" area="recipes">
          {commands.map((text) => (
            <Command key={text} text={text} />
          ))}
        </Panel>
      )}
      <WhatIf verdict={verdict} policy={policy} onChoose={setPolicy} />
      {other && (
        <Recipes
          title={`Commands for ${other.label}`}
          tag="not advised"
          text={
            other.recipes.length > 0
              ? null
              : `There are none. ${other.remark ?? "Nothing would change, or it has no safe form on this host."}`
          }
          recipes={other.recipes}
        />
      )}
      <BeforeAndAfter recording={recording} verdict={verdict} />
    </div>
  );
}
