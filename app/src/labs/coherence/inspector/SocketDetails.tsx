// A socket: stalling it, and how it fares in every pane.
import { sort } from "d3";
import type { CacheView } from "../../../engine/generated";
import { playheadForEdit, setInVariant } from "../../../state/actions";
import { useClock } from "../../../state/clock";
import { TOO_LATE, useEnded } from "../../../state/ended";
import { Button } from "../../../ui/Button";
import { count, moment, shortCount } from "../../../ui/format";
import { Focus } from "../../../workbench/Focus";
import { Across, type Line } from "../../../workbench/inspector/Across";
import { GoToLinks, revealPane } from "../../../workbench/inspector/GoTo";
import type { PaneProps } from "../../../workbench/lab";
import { kindOf, lacksWrites, linksOf, setupAt, useSetup } from "../setup";
import { afterLastStep } from "../steps/order";
import { bounded, LAST_QUIESCED, NO_WRITES } from "../wording";
import { linkName } from "./Network";

type Props = PaneProps & { socket: number };

function Stall({ picture, lane, socket }: Props) {
  const inForce = useSetup(lane);
  const now = useClock(({ time, duration }) => moment(time, duration));
  // The list ends at its last step, and goes on with the next that the user picks.
  const isOver = useEnded(lane);
  const awaitsStep = isOver && kindOf(picture) === "list";
  const ended = isOver && !awaitsStep;
  const { stalled, quiesces } = awaitsStep ? setupAt(lane, Infinity) : inForce;
  const isStalled = stalled.includes(socket);
  if (!quiesces && !isStalled)
    return (
      <p className="muted small">
        {lane.variant.label} never drops stale data on a schedule, so there is nothing to stall.
      </p>
    );
  const toggle = () => {
    const value = isStalled ? stalled.filter((each) => each !== socket) : sort([...stalled, socket]);
    setInVariant(lane, "rack.stalled", value, awaitsStep ? afterLastStep(lane) : playheadForEdit() || null);
    revealPane(picture, lane);
  };
  return (
    <>
      <Button look="stall" disabled={ended} onClick={toggle}>
        {isStalled ? "Resume" : "Stall"} from {awaitsStep ? "the next step" : now}
      </Button>
      <p className="muted small">
        {ended
          ? `${TOO_LATE}. Go back in time to change a socket.`
          : "A stalled socket’s threads go on, but it stops dropping stale data from its cache."}
      </p>
    </>
  );
}

export function SocketDetails(props: Props) {
  const { picture, lane, socket } = props;
  if (lacksWrites(picture)) return <p className="muted small">{NO_WRITES}</p>;
  const tally = bounded(picture, shortCount);
  const soFar = (label: string, field: string): Line => ({
    label,
    read: ({ run, frame }) => tally(run.node(socket, field)(frame)),
  });
  const cached = (label: string, field: Exclude<keyof CacheView, "cells">): Line => ({
    label,
    read: ({ detail }) => tally(detail?.coherence?.caches[socket]?.[field]),
  });
  const lines: Line[] = [
    soFar("Stale reads", "stale_reads"),
    soFar("Flushes", "flushes"),
    soFar("Misses", "misses"),
    cached("Lines cached", "held_lines"),
    cached("Stale lines", "stale_lines"),
    cached("Dirty lines", "dirty_lines"),
    {
      label: "Quiesced at tick",
      meaning: LAST_QUIESCED,
      read: ({ detail }) => {
        const clock = detail?.coherence?.runtime?.clocks[socket];
        return clock ? count(clock.quiesced) : "no clock";
      },
    },
  ];
  const links = Object.values(linksOf(socket));
  return (
    <>
      <Focus picture={picture} lane={lane} />
      <Stall {...props} />
      <Across picture={picture} lines={lines} />
      <GoToLinks links={links} name={linkName} />
    </>
  );
}
