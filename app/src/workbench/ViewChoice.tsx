import { useView } from "../state/view";
import { useTheme } from "../theme/theme";
import { Segmented } from "../ui/Segmented";
import { Select } from "../ui/Select";
import type { Views } from "./lab";

/** In a projector's large type, more buttons than this would take a line from the panes. */
const MOST_PROJECTED_BUTTONS = 3;

const choose = (view: string) => useView.setState({ view });

export function ViewChoice({ views, shown }: { views: Views; shown: string }) {
  const projector = useTheme((theme) => theme.projector);
  if (!projector || views.length <= MOST_PROJECTED_BUTTONS)
    return <Segmented label="View" options={views} value={shown} onChange={choose} />;
  const options = views.map(({ id, label }) => ({ id, label: `View: ${label}` }));
  return <Select label="View" options={options} value={shown} onChange={choose} />;
}
