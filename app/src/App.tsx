import { lazy, useEffect, useMemo } from "react";
import { useClassroom, useResultsHidden } from "./state/classroom";
import { clock } from "./state/clock";
import { focusedLane, type Picture, useSession } from "./state/session";
import { isEmbedded, useView } from "./state/view";
import { Boundary } from "./ui/Boundary";
import { ColumnPicker } from "./workbench/ColumnPicker";
import { ShareDialog, ShortcutsDialog } from "./workbench/Dialogs";
import { Dock } from "./workbench/Dock";

import { DropZone } from "./workbench/FileInput";
import { EmbedBar, Header } from "./workbench/Header";
import { Headline } from "./workbench/Headline";
import { HiddenResults } from "./workbench/HiddenResults";
import { Inspector } from "./workbench/inspector/Inspector";
import { type Lab, LabContext, type LabLoader, LabsContext, useLab, usePaneView } from "./workbench/lab";
import { Notices } from "./workbench/Notices";
import { Pane } from "./workbench/Pane";
import { ScenarioBar } from "./workbench/ScenarioBar";
import { useShortcuts } from "./workbench/shortcuts";

const DiagnosePage = lazy(() => import("./diagnose/DiagnosePage"));
const PlanPage = lazy(() => import("./plan/PlanPage"));
const TracesPage = lazy(() => import("./traces/TracesPage"));
const TrialPage = lazy(() => import("./trial/TrialPage"));
const LivePage = lazy(() => import("./live/LivePage"));
const ClaimsPage = lazy(() => import("./claims/ClaimsPage"));
const LessonsPage = lazy(() => import("./classroom/LessonsPage"));
const LessonPanel = lazy(() => import("./classroom/LessonPanel"));
const HomeworkPage = lazy(() => import("./classroom/homework/HomeworkPage"));
const ScenarioEditor = lazy(() => import("./editor/ScenarioEditor"));
const ScriptEditor = lazy(() => import("./editor/script/ScriptEditor"));
const ExportDialog = lazy(() => import("./exports/ExportDialog"));

function Workbench({ picture }: { picture: Picture }) {
  const side = useView((view) => view.side);
  const lab = useLab();
  const focus = useView((view) => view.focus);
  const lanes = usePaneView(picture).spans ? [focusedLane(picture, focus)] : picture.lanes;
  const forms = useMemo(() => lab.forms(picture.scenario), [lab, picture]);
  useEffect(() => clock.setStops(lab.stops?.(picture) ?? []), [lab, picture]);
  if (useResultsHidden(picture.text)) return <HiddenResults picture={picture} />;
  return (
    <div className="workbench">
      <main className="bench">
        <ScenarioBar picture={picture} />
        <Headline picture={picture} />
        <div className="panes" data-count={lanes.length}>
          {lanes.map((lane) => (
            <Pane key={lane.index} picture={picture} lane={lane} />
          ))}
        </div>
        <Dock picture={picture} />
      </main>
      {side === "inspector" && <Inspector picture={picture} />}
      {(side === "script" || side === "editor") && (
        <div key={side} className="drawer">
          <Boundary>
            {side === "script" ? (
              <ScriptEditor picture={picture} />
            ) : (
              <ScenarioEditor picture={picture} pages={forms} />
            )}
          </Boundary>
        </div>
      )}
    </div>
  );
}

function Page() {
  const page = useView((view) => view.page);
  const catalog = useSession((session) => session.catalog);
  const picture = useSession((session) => session.picture);
  const stalled = useSession((session) => session.notice !== null && !session.computing && !session.reading);
  const assignment = useClassroom((classroom) => classroom.assignment);
  if (page === "lessons") return <LessonsPage />;
  if (page === "homework" && assignment)
    return <HomeworkPage key={assignment.text} assignment={assignment.text} />;
  if (page === "claims" && catalog)
    return (
      <main className="page">
        <ClaimsPage catalog={catalog} />
      </main>
    );
  if (page === "diagnose" && catalog) return <DiagnosePage />;
  if (page === "plan" && catalog) return <PlanPage />;
  if (page === "traces" && catalog) return <TracesPage />;
  if (page === "trial") return <TrialPage />;
  if (page === "live") return <LivePage />;
  if (picture) return <Workbench key={picture.scenario.lab} picture={picture} />;
  return (
    <main className="empty">
      <h1>{stalled ? "Nothing to show yet" : "Starting the model…"}</h1>
      {catalog && (
        <a className="later" href={location.pathname}>
          Open the first scenario
        </a>
      )}
    </main>
  );
}

export function App({ labs, labOf }: { labs: LabLoader[]; labOf: (id: string | undefined) => Lab }) {
  const lab = labOf(useSession((session) => session.picture?.scenario.lab));
  const dialog = useView((view) => view.dialog);
  const page = useView((view) => view.page);
  const lesson = useClassroom((classroom) => (page === "lab" || page === "traces" ? classroom.lesson : null));
  useShortcuts(lab);
  return (
    <LabsContext value={labs}>
      <LabContext value={lab}>
        {isEmbedded ? <EmbedBar /> : <Header labs={labs} />}
        <div className={isEmbedded ? "body embedded" : "body"}>
          <Boundary>{lesson && <LessonPanel lesson={lesson} />}</Boundary>
          <div className={lesson ? "stack beside-lesson" : "stack"}>
            <Boundary key={page}>
              <Page />
            </Boundary>
          </div>
        </div>
        <Notices />
        <DropZone />
        {dialog === "shortcuts" && <ShortcutsDialog />}
        <ColumnPicker />
        <Boundary>{dialog === "export" && <ExportDialog />}</Boundary>
        {dialog === "share" && <ShareDialog />}
      </LabContext>
    </LabsContext>
  );
}
