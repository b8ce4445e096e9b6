// One option in full: where it puts threads and memory, why it is that fast, and its lines.
import { useState } from "react";
import type { Launcher, Plan, PlanOption } from "../engine/generated";
import { Button } from "../ui/Button";
import { Command, Prose } from "../ui/Command";
import { Paragraph } from "../ui/Paragraph";
import { Segmented } from "../ui/Segmented";
import type { Sheet } from "./form";
import { NodeMap } from "./NodeMap";
import { openInLab } from "./usePlan";

const LAUNCHERS: Partial<Record<Launcher, string>> = {
  shell: "Shell",
  systemd: "systemd",
  container: "Docker",
};

function Lines({ title, lines }: { title: string; lines: string[] }) {
  if (lines.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <Command text={lines.join("\n")} />
    </section>
  );
}

function Launch({ option }: { option: PlanOption }) {
  const [launcher, setLauncher] = useState<Launcher>("shell");
  const recipe = option.recipes.find((own) => own.launcher === launcher);
  const launchers = ["shell" as const, ...option.recipes.map((own) => own.launcher)];
  const notes = recipe ? [recipe.note] : option.notes;
  return (
    <>
      {launchers.length > 1 && (
        <Segmented
          label="Launcher"
          options={launchers.map((id) => ({ id, label: LAUNCHERS[id] ?? id }))}
          value={recipe ? launcher : "shell"}
          onChange={setLauncher}
        />
      )}
      <Lines title="Launch" lines={recipe ? [recipe.setup ?? [], recipe.apply].flat() : option.commands} />
      <Lines title="Undo" lines={(recipe ?? option).undo} />
      {notes.length > 0 && <Paragraph className="muted small" text={notes.join(" ")} />}
      <Lines title="Confirm it on the host" lines={option.try_line && !recipe ? [option.try_line] : []} />
    </>
  );
}

export function Detail({ plan, sheet, option }: { plan: Plan; sheet: Sheet; option: PlanOption }) {
  const rivals = plan.options.filter((other) => other !== option && other.speed !== null);
  return (
    <section className="plan-detail" aria-label="The chosen option">
      <header>
        <h2>{option.name}</h2>
        <p className="muted">{option.summary}</p>
      </header>
      {option.fit !== "too_large" && <NodeMap option={option} />}
      <p>
        {option.why}{" "}
        <span className={option.fits === false ? "worse" : undefined}>
          <Prose text={option.fit_text} />
        </span>{" "}
        {option.needs && <strong>It needs {option.needs}.</strong>}
      </p>
      <Launch option={option} />
      {option.speed !== null && rivals.length > 0 && (
        <section aria-label="Compare in the lab with">
          <h3>Compare in the lab with</h3>
          <div className="chips">
            {rivals.map(({ id, name }) => (
              <Button key={id} onClick={() => openInLab(sheet, [id, option.id])}>
                {name}
              </Button>
            ))}
          </div>
        </section>
      )}
    </section>
  );
}
