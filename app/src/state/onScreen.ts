// The scenario that Save and Share mean: the lab's, or the explorer's.
import { useExplorer } from "./explorer";
import { useSession } from "./session";
import { isExploring, useView } from "./view";

export function scenarioOnScreen() {
  const { picture } = useSession.getState();
  if (!["lab", "traces", "claims"].includes(useView.getState().page)) return null;
  if (!isExploring())
    return picture && { text: picture.text, title: picture.scenario.title, trace: picture.scenario.trace };
  const { recording, counted } = useExplorer.getState();
  return recording && !counted ? { ...recording, title: recording.trace.name } : null;
}

export const textOnScreen = () => scenarioOnScreen()?.text;

export function useScenarioOnScreen() {
  useView((view) => view.page);
  useSession((session) => session.picture);
  useExplorer((explorer) => explorer.counted ?? explorer.recording);
  return scenarioOnScreen();
}
