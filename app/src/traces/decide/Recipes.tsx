// The commands for a change: one way that acts now and one that lasts, each with its check and its undo.
import { useState } from "react";
import type { Launcher, Recipe } from "../../engine/generated";
import { Command } from "../../ui/Command";
import { Paragraph } from "../../ui/Paragraph";
import { Segmented } from "../../ui/Segmented";
import { Panel } from "../Panel";

const LAUNCHERS: { id: Launcher; label: string }[] = [
  { id: "shell", label: "Shell" },
  { id: "systemd", label: "systemd" },
  { id: "container", label: "Docker" },
  { id: "kubernetes", label: "Kubernetes" },
  { id: "libvirt", label: "libvirt" },
];

export function Steps({ recipe }: { recipe: Recipe }) {
  const title = recipe.lasting ? "To make it permanent" : "Now, without a restart";
  const steps = Object.entries({
    Apply: [recipe.setup ?? [], recipe.apply].flat(),
    Check: recipe.check,
    Undo: recipe.undo,
  }).filter(([, commands]) => commands.length > 0);
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <Paragraph className="muted" text={recipe.note} />
      <dl>
        {steps.map(([step, commands]) => (
          <div key={step}>
            <dt>{step}</dt>
            <dd>
              {/* The lines of a step depend on each other, so they are copied together. */}
              <Command text={commands.join("\n")} />
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

interface Props {
  title: string;
  tag?: string;
  text: string | null;
  recipes: Recipe[];
}

export function Recipes({ title, tag, text, recipes }: Props) {
  const [chosen, setChosen] = useState<Launcher>("shell");
  const launchers = LAUNCHERS.filter(({ id }) => recipes.some((own) => own.lasting && own.launcher === id));
  const launcher = launchers.find(({ id }) => id === chosen)?.id ?? "shell";
  const head = (
    <>
      <h2>
        {title} {tag && <span className="tag">{tag}</span>}
      </h2>
      {launchers.length > 1 && (
        <Segmented label="Launcher" options={launchers} value={launcher} onChange={setChosen} />
      )}
    </>
  );
  return (
    <Panel title={title} area="recipes" head={head}>
      {text && <Paragraph glossed text={text} />}
      <div className="ways">
        {recipes
          .filter((recipe) => !recipe.lasting || recipe.launcher === launcher)
          .map((recipe) => (
            <Steps key={String(recipe.lasting)} recipe={recipe} />
          ))}
      </div>
    </Panel>
  );
}
