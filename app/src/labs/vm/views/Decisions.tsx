// What the mapper has decided up to the playhead, newest first, and by which step of the algorithm.
import { TableBehind } from "../../../charts/TableBehind";
import type { DecisionStep } from "../../../engine/generated";
import { clock, useClock } from "../../../state/clock";
import { select, useView } from "../../../state/view";
import { moment, plural } from "../../../ui/format";
import type { PaneViewProps } from "../../../workbench/lab";
import { Body, Scroll, Sheet, Unavailable } from "../../../workbench/sheet/Sheet";
import { resultOf, vmsOf } from "../vms";

const MOST_SHOWN = 100;

const STEPS: Record<DecisionStep, { name: string; does?: string }> = {
  map: { name: "Place", does: "A new VM gets the best free cores and memory." },
  reshuffle: { name: "Make room", does: "If no free place is good enough, running VMs move out of its way." },
  affected: { name: "Detect", does: "The mapper finds the VMs that are slowed down, worst first." },
  remap: { name: "Move", does: "Each of them gets a better place, with as few moves as possible." },
  stay: { name: "Stay", does: "If there is no better place, nothing moves." },
  learn: { name: "Learn", does: "The mapper measures what a move gained, and updates its benefit scores." },
  place: { name: "Arrival" },
  refuse: { name: "Refusal" },
  leave: { name: "Departure" },
  by_hand: { name: "By hand" },
};

export function Decisions({ lane }: PaneViewProps) {
  const { decisions, decisions_left_out } = resultOf(lane.run);
  const made = useClock(({ time }) => decisions.findLastIndex(({ time_s }) => time_s <= time + 1e-6) + 1);
  const chosen = useView(({ selection }) => (selection?.kind === "vm" ? selection.vm : null));
  const all = [...decisions.slice(0, made).entries()].filter(
    ([, { vm }]) => chosen === null || vm === chosen,
  );
  const span = lane.run.result.duration_s;
  const table = () => [
    {
      title: "Decisions",
      head: ["Time (s)", "Step", "Decision", "Reason"],
      rows: decisions.map(({ time_s, step, title, reason }) => [time_s, STEPS[step].name, title, reason]),
    },
  ];
  const list = (
    <Scroll>
      <ol className="vm-decisions">
        {all
          .slice(-MOST_SHOWN)
          .reverse()
          .map(([index, { time_s, step, vm, title, reason }]) => (
            <li key={index} data-step={step}>
              <button
                type="button"
                onClick={() => {
                  clock.visit(time_s);
                  if (vm !== null) select({ kind: "vm", vm }, lane.index);
                }}
              >
                <span className="muted">{moment(time_s, span)}</span>
                <strong>{title}</strong>
                <span className="tag">{STEPS[step].name}</span>
                <span className="muted">{reason}</span>
              </button>
            </li>
          ))}
      </ol>
    </Scroll>
  );
  const notes = [
    `${plural(all.length, "decision")} so far${chosen === null ? "" : ` on ${vmsOf(lane.run)[chosen]?.name}`}`,
    all.length > MOST_SHOWN ? `the latest ${MOST_SHOWN} are shown` : "newest first",
    ...(decisions_left_out > 0 ? [`the last ${decisions_left_out} of the run were not kept`] : []),
  ];
  return (
    <Sheet>
      <TableBehind make={table} />
      <p className="caption">{notes.join("; ")}.</p>
      <Body>{() => (all.length > 0 ? list : <Unavailable>Nothing has been decided yet.</Unavailable>)}</Body>
    </Sheet>
  );
}

export function DecisionsKey() {
  return (
    <>
      <p>The SM mappers take these steps:</p>
      {Object.entries(STEPS).map(
        ([step, { name, does }]) =>
          does && (
            <p key={step}>
              <strong>{name}.</strong> {does}
            </p>
          ),
      )}
      <p>Vanilla’s many moves of single vCPUs are counted, not listed.</p>
    </>
  );
}
