import type { Selection } from "../../state/selection";
import { select } from "../../state/view";

/** The keyboard's way to the things that a pointer reaches on stage. */
export function GoTo({ label, choices }: { label: string; choices: [string, Selection][] }) {
  if (choices.length === 0) return null;
  return (
    <details>
      <summary>
        {label} ({choices.length})
      </summary>
      <div className="chips">
        {choices.map(([name, selection]) => (
          <button
            key={JSON.stringify(selection)}
            type="button"
            className="button"
            onClick={() => select(selection)}
          >
            {name}
          </button>
        ))}
      </div>
    </details>
  );
}
