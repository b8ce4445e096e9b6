// The side panel: the selection or the scenario, then the policy's inner state, then the key.
import { useEffect, useRef } from "react";
import { useCloseUp } from "../../state/closeUps";
import type { Selection } from "../../state/selection";
import { focusedLane, type Lane, type Picture } from "../../state/session";
import { select, useView } from "../../state/view";
import { capitalised } from "../../ui/format";
import { IconButton } from "../../ui/Icon";
import { Glossed } from "../../ui/Term";
import { Focus } from "../Focus";
import { type Details, type PaneProps, useLab, useNoun, usePaneView } from "../lab";
import { usePolicy } from "../PolicyMenu";
import { TourOffer } from "../TourOffer";
import { About } from "./About";
import { NodeOffers } from "./NodeOffers";
import { PageDetails } from "./PageDetails";
import { Samples } from "./Samples";
import { Steps } from "./Steps";

const MOST_EVENTS = 100;

function useDetails(pane: PaneProps, selection: Selection | undefined): Details | null {
  const ofLab = useLab().useDetails(pane, selection);
  if (selection?.kind !== "page") return ofLab;
  return ["Why is this page here?", <PageDetails key="page" lane={pane.lane} {...selection} />];
}

function Readings({ lane }: { lane: Lane }) {
  const detail = useCloseUp(lane.run);
  const { info } = usePolicy(lane, true);
  return (
    <>
      {!detail?.readings.length && (
        <p className="muted small">
          <Glossed text={info?.summary ?? ""} />
        </p>
      )}
      {detail?.readings.map(({ label, detail: reason, on }) => (
        <div key={label} className="reading">
          <strong>
            <Glossed text={label} />
          </strong>
          {on !== null && <span className={on ? "lamp on" : "lamp"}>{on ? "on" : "off"}</span>}
          <span className="muted small">
            <Glossed text={reason} />
          </span>
        </div>
      ))}
      {detail?.phase && <p className="muted small">Workload phase: {detail.phase}</p>}
    </>
  );
}

export function Inspector({ picture }: { picture: Picture }) {
  const selection = useView((view) => view.selection);
  const focus = useView((view) => view.focus);
  const lane = focusedLane(picture, focus);
  const details = useDetails({ picture, lane }, selection);
  const { PaneMenus, labelsNameHardware } = useLab();
  const noun = useNoun();
  const { period } = usePolicy(lane, true);
  const { Key } = usePaneView(picture);
  const { events } = lane.run.result;
  const ofPage = selection?.kind === "page";
  const selected = useRef<HTMLElement>(null);
  useEffect(() => {
    // A page's story arrives later and grows downwards, so beneath the panes it needs the whole screen.
    const grows = selection?.kind === "page" && matchMedia("(width < 900px)").matches;
    if (selection) selected.current?.scrollIntoView({ block: grows ? "start" : "nearest" });
  }, [selection]);
  return (
    <aside className="inspector" aria-label="Inspector">
      {!details && <TourOffer />}
      {details ? (
        <section ref={selected} className="selected">
          <div className="spread">
            <h2>{details[0]}</h2>
            <IconButton icon="close" label="Clear the selection" onClick={() => select(undefined)} />
          </div>
          {ofPage && <Focus picture={picture} lane={lane} />}
          {selection?.kind === "node" && <NodeOffers picture={picture} lane={lane} node={selection.node} />}
          {details[1]}
        </section>
      ) : (
        <About picture={picture} lane={lane} />
      )}
      {!details && <Samples picture={picture} />}
      <section>
        <h2>
          {capitalised(noun)}: {PaneMenus || labelsNameHardware ? period.label : lane.variant.label}
        </h2>
        {!ofPage && <Focus picture={picture} lane={lane} />}
        <Readings lane={lane} />
        {events.length > 0 && (
          <details>
            <summary>
              Events (
              {events.length > MOST_EVENTS ? `first ${MOST_EVENTS} of ${events.length}` : events.length})
            </summary>
            <Steps events={events.slice(0, MOST_EVENTS)} />
          </details>
        )}
      </section>
      <section className="key">
        <h2>Key</h2>
        <Key picture={picture} />
      </section>
    </aside>
  );
}
