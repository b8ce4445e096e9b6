import { useState } from "react";
import type { Action, Verdict } from "../../engine/generated";
import type { Recording } from "../../state/explorer";
import { Command } from "../../ui/Command";
import { Commands, Paragraph } from "../../ui/Paragraph";
import { Panel } from "../Panel";
import { BeforeAndAfter } from "./BeforeAndAfter";
import { Recipes } from "./Recipes";
import { advisedRow, settingRow, WhatIf } from "./WhatIf";

const heading = ({ title }: Action) => title.replace(/\.$/, "").replaceAll("`", "");

/** A change to the source has no recipe to undo. At most it has a line that starts the changed program. */
function Fix({ action }: { action: Action }) {
  return (
    <Panel title={heading(action)} area="recipes">
      <Paragraph glossed text={action.text} />
      <Commands texts={action.commands} />
    </Panel>
  );
}

export function Decide({ recording, verdict }: { recording: Recording; verdict: Verdict }) {
  const { actions, commands, predictions } = verdict;
  const [policy, setPolicy] = useState(advisedRow(verdict));
  const advised = [advisedRow(verdict), settingRow(verdict)];
  const other = predictions.find((row) => row.policy === policy && !advised.includes(policy));
  const hasFix = actions[0]?.kind === "fix_code";
  return (
    <div className="decide">
      {actions.map((action) =>
        action.kind === "fix_code" ? (
          <Fix key={action.title} action={action} />
        ) : (
          <Recipes
            key={action.title}
            title={`${hasFix ? "Until then: " : ""}${heading(action)}`}
            // With one action, the verdict above says the same.
            text={actions.length > 1 ? action.text : null}
            recipes={action.recipes}
          />
        ),
      )}
      {actions.length === 0 && commands.length > 0 && (
        <Panel title="To get an answer, collect what is missing" area="recipes">
          <Commands texts={commands} />
        </Panel>
      )}
      {verdict.confirm && (
        <Panel title="To confirm it, time the program on the host" area="recipes">
          <Command text={verdict.confirm} />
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
              : `There are no commands for this policy. ${other.remark ?? "It would change nothing, or it cannot be applied safely on this host."}`
          }
          recipes={other.recipes}
        />
      )}
      <BeforeAndAfter recording={recording} verdict={verdict} />
    </div>
  );
}
