import { openExplorer, openLab, openPage } from "../state/actions";
import { saveScenario } from "../state/files";
import { redo, undo, useHistory } from "../state/history";
import { useOffline } from "../state/offline";
import { useScenarioOnScreen } from "../state/onScreen";
import { useSession } from "../state/session";
import { useView } from "../state/view";
import { toggleTheme, useTheme } from "../theme/theme";
import { IconButton } from "../ui/Icon";
import { OpenButton } from "./FileInput";
import { type LabLoader, useLab } from "./lab";
import { openExport, toggleProjecting } from "./shortcuts";
import { TourOffer } from "./TourOffer";

/** For a header that has no room for the whole names. */
const SHORT_NAMES: Record<string, string> = {
  placement: "Placement",
  paging: "Paging",
  traces: "Explorer",
  claims: "Figures",
};

function Tab({ id, name, current, open }: { id: string; name: string; current: boolean; open: () => void }) {
  return (
    <button
      type="button"
      className={id === "lessons" ? "apart" : undefined}
      aria-label={name}
      aria-current={current}
      onClick={open}
    >
      <span className="whole">{name}</span>
      <span className="short">{SHORT_NAMES[id] ?? name}</span>
    </button>
  );
}

function Pages({ labs }: { labs: LabLoader[] }) {
  const current = useLab();
  const entries = useSession((session) => session.catalog?.labs);
  const page = useView((view) => view.page);
  return (
    <nav className="tabs" aria-label="Pages">
      {labs.map(({ id, opening }) => {
        const name = entries?.find((entry) => entry.id === id)?.name;
        const isCurrent = page === "lab" && id === current.id;
        return (
          name && <Tab key={id} id={id} name={name} current={isCurrent} open={() => openLab(id, opening)} />
        );
      })}
      <Tab
        id="lessons"
        name="Lessons"
        current={page === "lessons" || page === "homework"}
        open={() => openPage("lessons")}
      />
      <Tab id="diagnose" name="Diagnose" current={page === "diagnose"} open={() => openPage("diagnose")} />
      <Tab id="plan" name="Plan" current={page === "plan"} open={() => openPage("plan")} />
      <Tab id="traces" name="Trace explorer" current={page === "traces"} open={openExplorer} />
      <Tab id="live" name="Live" current={page === "live"} open={() => openPage("live")} />
      <Tab id="claims" name="Published figures" current={page === "claims"} open={() => openPage("claims")} />
    </nav>
  );
}

export function Header({ labs }: { labs: LabLoader[] }) {
  const { position, newest } = useHistory();
  const idle = useScenarioOnScreen() === null;
  const inLab = useView((view) => view.page === "lab");
  const hasOwnLink = useView(({ page }) => ["homework", "lessons", "diagnose", "plan"].includes(page));
  const projector = useTheme((theme) => theme.projector);
  const { update } = useOffline();
  const light = useTheme(({ theme }) => theme === "light");
  return (
    <header className="masthead">
      <span className="wordmark">numalab</span>
      <Pages labs={labs} />
      <div className="tools">
        {update && (
          <button type="button" className="button" title="A newer numalab has been fetched" onClick={update}>
            Update
          </button>
        )}
        <IconButton icon="undo" label="Undo" disabled={position <= 0} onClick={undo} />
        <IconButton icon="redo" label="Redo" disabled={position >= newest} onClick={redo} />
        <OpenButton className="button quiet off-projector">Open file</OpenButton>
        <button type="button" className="button quiet off-projector" disabled={idle} onClick={saveScenario}>
          Save
        </button>
        <button
          type="button"
          className="button quiet"
          disabled={idle && !hasOwnLink}
          onClick={() => useView.setState({ dialog: "share" })}
        >
          Share
        </button>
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
        <button
          type="button"
          className="button quiet icon"
          aria-label="Keyboard shortcuts"
          title="Keyboard shortcuts"
          onClick={() => useView.setState({ dialog: "shortcuts" })}
        >
          ?
        </button>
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
