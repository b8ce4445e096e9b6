// One fault from three sides: its time line, the XOR of a repair, and its pointers.
import { useClock } from "../../../../state/clock";
import { useView } from "../../../../state/view";
import { LinkButton } from "../../../../ui/Button";
import { count, moment, quantity } from "../../../../ui/format";
import { IconButton } from "../../../../ui/Icon";
import { Segmented } from "../../../../ui/Segmented";
import type { PaneViewProps } from "../../../../workbench/lab";
import { Sheet, Stopped, Unavailable } from "../../../../workbench/sheet/Sheet";
import { useHeldCloseUps } from "../held";
import { selectPage } from "../pages";
import { Pointer, PointerKey } from "./Pointer";
import { Repair, RepairKey } from "./Repair";
import { noFault, noRepair } from "./remedies";
import { useTelling } from "./stories";
import { Timeline, TimelineKey } from "./Timeline";
import "./fault.css";

const TIMELINE = { id: "fault", label: "Timeline", Key: TimelineKey };
const REPAIR = { id: "fault.repair", label: "Repair", Key: RepairKey };
const POINTER = { id: "fault.pointer", label: "Pointer", Key: PointerKey };
const PARTS = [TIMELINE, REPAIR, POINTER];

const usePart = () => useView(({ view }) => PARTS.find(({ id }) => id === view) ?? TIMELINE);

export function Fault({ picture, lane, size }: PaneViewProps) {
  const part = usePart();
  const subject = part === REPAIR ? "repair" : "fault";
  const { story, longestUs, steps } = useTelling(picture, lane, subject);
  const servers = useHeldCloseUps((held) => held[lane.run.id]?.paging?.servers) ?? [];
  const span = useClock(({ duration }) => duration);
  const absence = story ? undefined : part === REPAIR ? noRepair(picture, lane) : noFault(lane);
  return (
    <Sheet>
      <Stopped lane={lane} />
      <div className="fault-head">
        <Segmented
          label="Part of the fault to show"
          options={PARTS}
          value={part.id}
          onChange={(view) => useView.setState({ view })}
        />
        {story && (
          <p className="caption">
            <strong>Fault {count(story.number)}</strong> on{" "}
            <LinkButton onClick={() => selectPage(story.page.page, lane)}>page {story.page.name}</LinkButton>
            <span className="circumstances">
              , at {moment(story.start_s, span)} in thread {story.thread},
            </span>{" "}
            takes <strong>{quantity(story.duration_us, "µs")}</strong>
          </p>
        )}
        {steps && (
          <span className="fault-steps">
            <IconButton
              icon="stepBack"
              label={`Previous ${subject}`}
              disabled={!steps.back}
              onClick={() => steps.back?.()}
            />
            <IconButton
              icon="stepForward"
              label={`Next ${subject}`}
              disabled={!steps.on}
              onClick={() => steps.on?.()}
            />
          </span>
        )}
      </div>
      {absence && (
        <div className="sheet-body">
          <Unavailable remedy={absence.remedy}>{absence.reason}</Unavailable>
        </div>
      )}
      {story && part === TIMELINE && <Timeline story={story} longestUs={longestUs} size={size} />}
      {story?.repair && part === REPAIR && <Repair repair={story.repair} />}
      {story && part === POINTER && <Pointer pointers={story.pointers} servers={servers} />}
    </Sheet>
  );
}

export function FaultKey() {
  const { Key } = usePart();
  return (
    <>
      <Key />
      <p>While the run plays, each fault shown stays for a moment, and most are skipped.</p>
    </>
  );
}
