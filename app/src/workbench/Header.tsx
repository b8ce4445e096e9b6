import { saveScenario } from "../state/files";
import { redo, undo, useHistory } from "../state/history";
import { useOffline } from "../state/offline";
import { useScenarioOnScreen } from "../state/onScreen";
import { showsScenario } from "../state/places";
import { useSession } from "../state/session";
import { openDialog, useView } from "../state/view";
import { toggleTheme, useTheme } from "../theme/theme";
import { Button } from "../ui/Button";
import { IconButton } from "../ui/Icon";
import { OpenButton } from "./FileInput";
import { Pages } from "./header/Pages";
import type { LabLoader } from "./lab";
import { openExport, toggleProjecting } from "./shortcuts";
import { TourOffer } from "./TourOffer";

export function Header({ labs }: { labs: LabLoader[] }) {
  const { position, newest } = useHistory();
  const idle = useScenarioOnScreen() === null;
  const inLab = useView((view) => view.page === "lab");
  const hasOwnLink = useView((view) => !showsScenario(view));
  const projector = useTheme((theme) => theme.projector);
  const { update } = useOffline();
  const light = useTheme(({ theme }) => theme === "light");
  return (
    <header className="masthead">
      <span className="wordmark">numalab</span>
      <Pages labs={labs} />
      <div className="tools">
        {update && (
          <Button title="A newer numalab has been fetched" onClick={update}>
            Update
          </Button>
        )}
        <IconButton icon="undo" label="Undo" disabled={position <= 0} onClick={undo} />
        <IconButton icon="redo" label="Redo" disabled={position >= newest} onClick={redo} />
        <OpenButton className="button quiet off-projector">Open file</OpenButton>
        <Button look="quiet off-projector" disabled={idle} onClick={saveScenario}>
          Save
        </Button>
        <Button look="quiet" disabled={idle && !hasOwnLink} onClick={() => openDialog("share")}>
          Share
        </Button>
        <IconButton icon="table" label="Tables and export" onClick={openExport} />
        <IconButton
          icon="projector"
          label={projector ? "Leave projector mode" : "Projector mode"}
          onClick={toggleProjecting}
        />
        {!projector && (
          <IconButton
            icon={light ? "moon" : "sun"}
            label={light ? "Dark theme" : "Light theme"}
            onClick={toggleTheme}
          />
        )}
        <Button
          look="quiet icon"
          aria-label="Keyboard shortcuts"
          title="Keyboard shortcuts"
          onClick={() => openDialog("shortcuts")}
        >
          ?
        </Button>
      </div>
      {inLab && <TourOffer />}
    </header>
  );
}

export function EmbedBar() {
  const title = useSession((session) => session.picture?.scenario.title);
  const outside = () => location.pathname + location.hash;
  return (
    <header className="embed-bar">
      <span className="muted clipped">{title}</span>
      {/* The address changes as the scene does. */}
      <a
        href={outside()}
        target="_blank"
        rel="noreferrer"
        onClick={({ currentTarget }) => currentTarget.setAttribute("href", outside())}
      >
        Open in numalab
      </a>
    </header>
  );
}
