// "Find a bug": a search of every order of the steps, and what it found.
import { useEffect } from "react";
import type { Search } from "../../../../engine/generated";
import { focusedLane, type Lane, type Picture } from "../../../../state/session";
import { useStudy } from "../../../../state/studies";
import { useView } from "../../../../state/view";
import { Button } from "../../../../ui/Button";
import { capitalised, count, plural } from "../../../../ui/format";
import { Icon } from "../../../../ui/Icon";
import type { PaneProps } from "../../../../workbench/lab";
import { ScrollingBody, Sheet, Unavailable } from "../../../../workbench/sheet/Sheet";
import { useSetup } from "../../setup";
import { ANOMALIES } from "../../wording";
import { Anomalies } from "../anomalies";
import { Breakers } from "./Breakers";
import { CANCELLED, coverage, play, program, THEN_PLAY, useSearches } from "./searches";
import "./bug.css";

function Failures({ lane, search }: { lane: Lane; search: Search }) {
  return (
    <ul className="failures">
      {search.failures.map((failure, i) => (
        <li key={failure.kind}>
          <p>
            <Anomalies kinds={[failure.kind]} />
            <span className="muted">{failure.text}</span>
          </p>
          <Button
            look={i === 0 ? "primary" : undefined}
            aria-label={`Play ${plural(failure.length, "step")}: ${ANOMALIES[failure.kind]}`}
            onClick={() => play(lane, failure)}
          >
            <Icon name="play" />
            {plural(failure.length, "step")}
          </Button>
        </li>
      ))}
    </ul>
  );
}

function Outcome({ lane, search }: { lane: Lane; search: Search }) {
  const [shortest] = search.failures;
  const cutShort = !search.exhausted;
  const { quiesces, safeguards_off } = useSetup(lane, false);
  return (
    <div className="outcome">
      {shortest ? (
        <h2 className="worse">It can fail in {plural(shortest.length, "step")}.</h2>
      ) : (
        <h2 className={cutShort ? undefined : "better"}>
          {cutShort ? "No bug found before the search’s limit." : "No order of steps fails."}
        </h2>
      )}
      {shortest ? <Failures lane={lane} search={search} /> : <p>{capitalised(coverage(search))}.</p>}
      {!shortest && !cutShort && quiesces && safeguards_off.length > 0 && (
        <p>
          This program does not need the safeguards that are off. Another may not: the writers’ safeguards
          need two writers to matter.
        </p>
      )}
      <p className="muted">
        {search.method}{" "}
        {shortest &&
          (cutShort
            ? `It stopped after ${count(search.states)} states, so longer orders may fail in other ways.`
            : `It covered all ${count(search.states)} states.`)}
      </p>
    </div>
  );
}

/** The search runs for as long as this is on screen. */
function Searching({ picture, lane }: PaneProps) {
  const { progress, problem, retry } = useStudy("find_bug", picture, lane, program);
  if (problem !== undefined)
    return <Unavailable remedy={{ label: "Try again", act: retry }}>{capitalised(problem)}</Unavailable>;
  return (
    <Unavailable remedy={{ label: "Cancel", act: () => useView.setState({ view: CANCELLED }) }}>
      Trying every order of the steps, the shortest first…
      <progress aria-label={`Searching ${lane.variant.label}`} value={progress} />
    </Unavailable>
  );
}

/** Once all panes are searched, plays the shortest failure: of the pane in focus if it has one. */
function usePlayWhenDone(picture: Picture): void {
  const searchOf = useSearches(picture);
  useEffect(() => {
    const { view, focus } = useView.getState();
    if (view !== THEN_PLAY || !picture.lanes.every(searchOf)) return;
    const lane = [focusedLane(picture, focus), ...picture.lanes].find(
      (each) => searchOf(each)?.failures.length,
    );
    const shortest = lane && searchOf(lane)?.failures[0];
    if (shortest) play(lane, shortest);
  });
}

export function Bug({ picture, lane }: PaneProps) {
  const search = useSearches(picture)(lane);
  const view = useView((state) => state.view);
  usePlayWhenDone(picture);
  const again = { label: "Search again", act: () => useView.setState({ view: "bug" }) };
  return (
    <Sheet>
      <ScrollingBody>
        <div className="bug">
          <div role="status">
            {search ? (
              <Outcome lane={lane} search={search} />
            ) : view === CANCELLED ? (
              <Unavailable remedy={again}>The search was cancelled, so nothing is known.</Unavailable>
            ) : (
              <Searching picture={picture} lane={lane} />
            )}
          </div>
          <Breakers picture={picture} lane={lane} />
        </div>
      </ScrollingBody>
    </Sheet>
  );
}

export function BugKey() {
  return (
    <>
      <p>A state is the contents of memory and the caches, and the line that each thread is on.</p>
      <p>
        A stale read within the staleness bound does not count as a failure. The result holds only for this
        small program.
      </p>
    </>
  );
}
