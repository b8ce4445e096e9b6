import type { ReactNode } from "react";
import type { LiveFinding } from "../engine/generated";
import { Steps } from "../traces/decide/Recipes";
import { Prose } from "../ui/Command";

export function Found({
  finding: { title, text, recipes },
  mark,
}: {
  finding: Pick<LiveFinding, "title" | "text" | "recipes">;
  mark: ReactNode;
}) {
  return (
    <article>
      <strong>{title}</strong>
      <p className="muted">
        <Prose glossed text={text} /> {mark}
      </p>
      {recipes.length > 0 && (
        <details>
          <summary>Commands to copy</summary>
          <div className="ways">
            {recipes.map((recipe) => (
              <Steps key={`${recipe.launcher} ${recipe.lasting}`} recipe={recipe} />
            ))}
          </div>
        </details>
      )}
    </article>
  );
}
