import { useView } from "../state/view";
import { useTheme } from "../theme/theme";
import { Segmented } from "../ui/Segmented";
import type { Views } from "./lab";

/** In a projector's large type, more buttons than this would take a line from the panes. */
const MOST_PROJECTED_BUTTONS = 3;

const choose = (view: string) => useView.setState({ view });

export function ViewChoice({ views, shown }: { views: Views; shown: string }) {
  const projector = useTheme((theme) => theme.projector);
  if (!projector || views.length <= MOST_PROJECTED_BUTTONS)
    return <Segmented label="View" options={views} value={shown} onChange={choose} />;
  return (
    <select
      className="select"
      aria-label="View"
      value={shown}
      onChange={({ target }) => choose(target.value)}
    >
      {views.map(({ id, label }) => (
        <option key={id} value={id}>
          View: {label}
        </option>
      ))}
    </select>
  );
}
