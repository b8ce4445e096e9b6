// The explorer is several screens long. On a projector it shows only the panels that a step names in its `view`.
import type { Look } from "../engine/generated";
import { useExplorer } from "../state/explorer";

export function Spotlight({ look: { page, view } }: { look: Look }) {
  const tab = useExplorer((explorer) => explorer.tab);
  const named = view?.match(/[a-z][a-z-]*/g)?.map((area) => `.${area}`);
  if (tab !== page || !named) return null;
  return (
    <style className="spotlight">{`[data-projector] .trace-panel:not(${named.join()}) { display: none }`}</style>
  );
}
