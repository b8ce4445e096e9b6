// The side panel: the selection or the scenario, then the policy's inner state, then the key.
import { type ReactNode, useEffect, useRef } from "react";
import { linkName, nodeName } from "../../stage/groups";
import { useCloseUp, useCloseUps } from "../../state/closeUps";
import type { Selection } from "../../state/selection";
import { focusedLane, type Lane, type Picture } from "../../state/session";
import { select, useView } from "../../state/view";
import { IconButton } from "../../ui/Icon";
import { Segmented } from "../../ui/Segmented";
import { useLab, usePaneView } from "../lab";
import { usePolicy } from "../PolicyMenu";
import { About } from "./About";
import { LinkDetails, NodeDetails, PairDetails } from "./Hardware";
import { Steps } from "./Steps";
import { ThreadDetails } from "./ThreadDetails";

interface Props {
  picture: Picture;
  lane: Lane;
}

const MOST_EVENTS = 100;

/** The selection's heading and details, or null if this scenario has no such thing. */
function useDetails({ picture, lane }: Props, selection: Selection | undefined): [string, ReactNode] | null {
  const { PageDetails } = useLab();
  const { machine } = picture.scenario;
  const threadName = useCloseUps((all) =>
    selection?.kind === "thread" ? all[lane.run.id]?.threads[selection.thread]?.name : undefined,
  );
  const shared = { picture, lane };
  switch (selection?.kind) {
    case "node":
      if (!machine.nodes[selection.node]) return null;
      return [
        nodeName(machine, selection.node),
        <NodeDetails key="node" {...shared} node={selection.node} />,
      ];
    case "link":
      if (!machine.links[selection.link]) return null;
      return [
        linkName(machine, selection.link),
        <LinkDetails key="link" picture={picture} link={selection.link} />,
      ];
    case "pair": {
      const [from, to] = [machine.nodes[selection.from], machine.nodes[selection.to]];
      if (!from || !to) return null;
      return [
        `Node ${from.id} asking node ${to.id}`,
        <PairDetails key="pair" picture={picture} {...selection} />,
      ];
    }
    case "thread":
      if (threadName === undefined) return null;
      return [threadName, <ThreadDetails key="thread" {...shared} thread={selection.thread} />];
    case "page":
      return ["Why is this page here?", <PageDetails key="page" lane={lane} {...selection} />];
    default:
      return null;
  }
}

function Focus({ picture, lane }: Props) {
  if (picture.lanes.length < 2) return null;
  const options = picture.lanes.map(({ index, variant }) => ({ id: index, label: variant.label }));
  return (
    <Segmented
      label="Variant"
      options={options}
      value={lane.index}
      onChange={(focus) => useView.setState({ focus })}
    />
  );
}

function Readings({ lane }: { lane: Lane }) {
  const detail = useCloseUp(lane.run);
  const { info } = usePolicy(lane, true);
  return (
    <>
      {!detail?.readings.length && <p className="muted small">{info?.summary}</p>}
      {detail?.readings.map(({ label, detail: reason, on }) => (
        <div key={label} className="reading">
          <strong>{label}</strong>
          {on !== null && <span className={on ? "lamp on" : "lamp"}>{on ? "on" : "off"}</span>}
          <span className="muted small">{reason}</span>
        </div>
      ))}
      {detail?.phase && <p className="muted small">Workload phase: {detail.phase}</p>}
    </>
  );
}

export function Inspector({ picture }: { picture: Picture }) {
  const selection = useView((view) => view.selection);
  const lane = focusedLane(
    picture,
    useView((view) => view.focus),
  );
  const details = useDetails({ picture, lane }, selection);
  const { Key } = usePaneView();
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
      {details ? (
        <section ref={selected} className="selected">
          <div className="spread">
            <h2>{details[0]}</h2>
            <IconButton icon="close" label="Clear the selection" onClick={() => select(undefined)} />
          </div>
          {ofPage && <Focus picture={picture} lane={lane} />}
          {details[1]}
        </section>
      ) : (
        <About picture={picture} />
      )}
      <section>
        <h2>Policy: {lane.variant.label}</h2>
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
