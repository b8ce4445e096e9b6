import { useCloseUps } from "../../../state/closeUps";
import { TOO_LATE, useEnded } from "../../../state/ended";
import { type Lane, machineOf, type Picture } from "../../../state/session";
import { Button } from "../../../ui/Button";
import { percent, quantity, shortCount, UNKNOWN } from "../../../ui/format";
import { GLOSSARY } from "../../../ui/glossary";
import { Across, type Line, type Moment } from "../../../workbench/inspector/Across";
import { moveThread } from "../edits";

interface Props {
  picture: Picture;
  lane: Lane;
  thread: number;
}

function Move({ picture, lane, thread }: Props) {
  const here = useCloseUps((details) => details[lane.run.id]?.placement?.threads[thread]?.node);
  const ended = useEnded(lane);
  if (ended) return <p className="muted small">{TOO_LATE}. Go back in time to move a thread.</p>;
  return (
    <>
      <h3>Move it now, under {lane.variant.label}</h3>
      <div className="chips">
        {machineOf(picture.scenario).nodes.map(
          ({ id, cpu_count }, node) =>
            cpu_count > 0 && (
              <Button
                key={id}
                aria-label={`Move to node ${id}`}
                disabled={node === here}
                onClick={() => moveThread(lane, thread, id)}
              >
                Node {id}
              </Button>
            ),
        )}
      </div>
    </>
  );
}

export function ThreadDetails(props: Props) {
  const { picture, thread } = props;
  const { trace } = picture.scenario;
  const machine = machineOf(picture.scenario);
  const of = ({ detail }: Moment) => detail?.placement?.threads[thread];
  const pace: Line[] = [
    {
      label: "Computing",
      meaning: "The share of its time in which it runs instructions, rather than waits.",
      read: (at) => percent(of(at)?.computing_pct),
    },
    {
      label: "In the kernel",
      meaning: "The share of its time that the policy’s faults, samples and page moves take.",
      read: (at) => percent(of(at)?.kernel_pct),
    },
    { label: "IPC", read: (at) => quantity(of(at)?.ipc, "") },
  ];
  const latency: Line = {
    label: "Latency",
    meaning: GLOSSARY.latency,
    read: (at) => quantity(of(at)?.latency_ns, "ns"),
  };
  const lines: Line[] = [
    { label: "On node", read: (at) => String(machine.nodes[of(at)?.node ?? -1]?.id ?? UNKNOWN) },
    {
      label: picture.faults ? "Faults/s so far" : "Requests/s",
      read: (at) => shortCount(of(at)?.requests_per_s),
    },
    { label: picture.faults ? "Local so far" : "Local", read: (at) => percent(of(at)?.local_pct) },
    ...(picture.faults ? [] : [latency]),
    ...(trace ? [] : pace),
  ];
  return (
    <>
      <Across picture={picture} lines={lines} />
      {trace ? (
        <p className="muted small">A recorded thread runs where it was recorded.</p>
      ) : (
        <Move {...props} />
      )}
    </>
  );
}
