// Memory beside each socket's cached view of it, with the threads' code and the last step.
import { range } from "d3";
import { type Table, TableBehind } from "../../../../charts/TableBehind";
import type { Board, RuntimeView } from "../../../../engine/generated";
import { useCloseUp } from "../../../../state/closeUps";
import type { PaneProps } from "../../../../workbench/lab";
import { ScrollingBody, Sheet, Unavailable } from "../../../../workbench/sheet/Sheet";
import { socketCount, socketName } from "../../setup";

import { LastStep } from "../LastStep";
import { stepsOf } from "../order";
import { BoardPicture } from "./BoardPicture";
import { inWords } from "./BoardRow";
import { Listing } from "./Listing";
import "./board.css";
import "./memory.css";

/** Why the object that was freed first is still kept from reuse. */
function Waiting({ runtime }: { runtime: RuntimeView | null }) {
  const oldest = runtime?.waiting.find(({ reusable }) => !reusable) ?? runtime?.waiting[0];

  return (
    <p className="waiting" title={oldest?.why}>
      {oldest && (
        <>
          <strong>
            {oldest.name} {oldest.reusable ? "can be reused" : "is held back"}:
          </strong>{" "}
          {oldest.why}
        </>
      )}
    </p>
  );
}

const tableOf = ({ slots }: Board, sockets: number): Table => ({
  title: "Memory and caches at the playhead",
  head: ["Global memory", ...range(sockets).map((socket) => `${socketName(socket)} cache`)],
  rows: slots.map((slot) => [slot.in_memory, ...slot.cached].map((object) => inWords(slot, object, slots))),
});

export function Memory({ picture, lane }: PaneProps) {
  const detail = useCloseUp(lane.run)?.coherence;
  if (!detail?.board) return <Unavailable>This work has no linked objects to draw.</Unavailable>;
  const { board, runtime } = detail;
  const step = stepsOf(lane)[board.steps_taken - 1];
  const strayed = step?.anomalies.some(
    (kind) => kind === "dangling_reference" || kind === "type_inconsistency",
  );
  const culprit = strayed ? step?.actor : undefined;
  const stepped = board.threads.length > 0;
  return (
    <Sheet>
      <TableBehind make={() => [tableOf(board, socketCount(picture))]} />
      <div className={stepped ? "memory stepped" : "memory"} data-crowded={socketCount(picture) > 2}>
        <ScrollingBody>
          {(room) => (
            <BoardPicture board={board} sockets={socketCount(picture)} culprit={culprit} room={room} />
          )}
        </ScrollingBody>
        <Waiting runtime={runtime} />
        {stepped && <LastStep lane={lane} taken={board.steps_taken} />}
        {stepped && (
          <div className="listings">
            {board.threads.map((thread) => (
              <Listing key={thread.token} thread={thread} />
            ))}
          </div>
        )}
      </div>
    </Sheet>
  );
}
