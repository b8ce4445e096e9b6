import { lazy, useMemo } from "react";
import { applyEdits, openText, playheadForEdit } from "../state/actions";
import { useClock } from "../state/clock";
import type { Picture } from "../state/session";
import { useView } from "../state/view";
import { Boundary } from "../ui/Boundary";
import { moment } from "../ui/format";
import { useLab } from "./lab";

const ScenarioEditor = lazy(() => import("../editor/ScenarioEditor"));

const close = () => useView.setState({ side: "inspector" });

export function EditorDrawer({ picture }: { picture: Picture }) {
  const { forms } = useLab();
  const pages = useMemo(() => forms(picture.scenario), [forms, picture]);
  const span = useClock((state) => state.duration);
  // The forms are large, so while playing they hear of whole seconds only.
  const playheadS = useClock(({ playing, time, duration }) => {
    if (!playing) return playheadForEdit();
    return duration >= 10 ? Math.floor(time) : Number(time.toPrecision(2));
  });
  return (
    <div className="drawer">
      <Boundary>
        <ScenarioEditor
          text={picture.text}
          scenario={picture.scenario}
          schema={picture.entry.schema}
          pages={pages}
          playhead={moment(playheadS, span)}
          playheadS={playheadS}
          onEdits={applyEdits}
          onText={openText}
          onClose={close}
        />
      </Boundary>
    </div>
  );
}
