// Why a request or a command waited.
import type { CommandView, DramCommand } from "../../engine/generated";
import type { Selection } from "../../state/selection";
import type { Lane } from "../../state/session";
import { plural, quantity } from "../../ui/format";
import { Glossed } from "../../ui/Term";
import type { Details, PaneProps } from "../../workbench/lab";
import { Name } from "./Programs";
import { resultOf, useMoment } from "./runs";

const TITLES: Record<DramCommand, string> = {
  activate: "Activate: open the row",
  precharge: "Precharge: close the row",
  read: "Read",
  write: "Write",
  refresh: "Refresh",
};

function Step({ command: { command, at, why } }: { command: CommandView }) {
  return (
    <div className="mc-step">
      <strong>
        <Glossed text={TITLES[command]} />
      </strong>{" "}
      <span className="muted">at clock {at}</span>
      <p className="small">
        <Glossed text={why} />
      </p>
    </div>
  );
}

function Story({ lane, selection }: { lane: Lane; selection: Selection }) {
  const moment = useMoment(lane);
  if (!moment) return null;
  const { names, clock_ns } = resultOf(lane.run);
  const picked = moment.commands.find(({ at }) => selection.kind === "command" && at === selection.clock);
  const id = selection.kind === "request" ? selection.request : picked?.request?.id;
  const own = moment.commands.filter(({ request }) => request && request.id === id);
  const queued = moment.queue.find((each) => each.id === id);
  const [last] = own.slice(-1);
  const request =
    queued ?? (last?.request && { ...last.request, bank: last.bank, waited: last.at - last.request.arrived });
  if (!request && !picked) return <p className="muted">It is not in sight at this moment. Click another.</p>;
  const others = own.filter((command) => command !== picked);
  return (
    <>
      {request && (
        <>
          <Name source={request.source} name={names[request.source]} />
          <p className="muted small">
            It asks for row {request.row} of bank {request.bank}, and {queued ? "has waited" : "waited"}{" "}
            {plural(request.waited, "clock")} ({quantity(request.waited * clock_ns, "ns")}).
          </p>
        </>
      )}
      {picked && <Step command={picked} />}
      {queued && !picked && (
        <p>
          <Glossed text={queued.why} />
        </p>
      )}
      {others.length > 0 && <h3>{picked ? "The request’s other commands" : "Its commands so far"}</h3>}
      {others.map((command) => (
        <Step key={command.at} command={command} />
      ))}
    </>
  );
}

export function details({ lane }: PaneProps, selection: Selection | undefined): Details | null {
  if (selection?.kind !== "request" && selection?.kind !== "command") return null;
  return [`Why did this ${selection.kind} wait?`, <Story key="story" lane={lane} selection={selection} />];
}
