// The logical clocks, Q, and why each freed object cannot be reused yet.
import { TableBehind } from "../../../../charts/TableBehind";
import type { RuntimeView } from "../../../../engine/generated";
import { edit } from "../../../../state/actions";
import { useCloseUp } from "../../../../state/closeUps";
import type { Lane } from "../../../../state/session";
import { count, duration } from "../../../../ui/format";
import type { PaneProps } from "../../../../workbench/lab";
import { Body, Scroll, Sheet } from "../../../../workbench/sheet/Sheet";
import { useSetup } from "../../setup";
import { LastStep } from "../LastStep";
import { ROOMY_SOCKETS, signed, TickLine } from "./TickLine";
import "./clocks.css";

import { Button } from "../../../../ui/Button";
import { Glossed } from "../../../../ui/Term";

const SPELLED_OUT = 4;
const SCROLL_BAR = 12;

function Formula({ runtime: { clocks, margin }, horizon }: { runtime: RuntimeView; horizon: number }) {
  const times = clocks.map(({ quiesced }) => quiesced);
  const least =
    times.length <= SPELLED_OUT ? `min(${times.map(signed).join(", ")})` : signed(Math.min(...times));
  return (
    <p className="formula">
      <span>
        <Glossed text="Safe tick" /> = oldest ◆ − margin
      </span>{" "}
      <span>
        = {least} − {margin} = <strong>{signed(horizon)}</strong>
      </span>
    </p>
  );
}

function Queue({ runtime }: { runtime: RuntimeView | null | undefined }) {
  const { waiting = [], waiting_count = 0, horizon = null } = runtime ?? {};
  if (waiting.length === 0) return <p className="muted">No freed object is waiting for reuse.</p>;
  return (
    <table className="queue">
      <caption>
        <strong>Freed and held back</strong>{" "}
        {waiting_count > waiting.length && `the oldest ${waiting.length} of ${count(waiting_count)}`}
      </caption>
      <tbody>
        {waiting.map(({ name, freed_at, reusable, why }) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            {freed_at !== null && horizon !== null && (
              <td className={reusable ? "better" : undefined}>freed at tick {freed_at}</td>
            )}
            <td>{why}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function NoClocks({ lane }: { lane: Lane }) {
  const swap = () => edit({ kind: "swap_policy", variant: lane.index, policy: "bi-periodic", at_s: null });
  return (
    <div className="no-clocks">
      <p>
        <strong>This scheme keeps no clocks.</strong>{" "}
        <span className="muted">
          Under BI each socket notes when it last dropped its stale lines, and freed memory waits until all
          have.
        </span>
      </p>
      <Button onClick={swap}>Swap this pane to BI</Button>
    </div>
  );
}

const clockTable = ({ clocks }: RuntimeView) => ({
  title: "Clocks at the playhead",
  head: ["Socket", "Tick now", "Quiesced at tick", "Active readers", "Lines to drop"],
  rows: clocks.map((own, socket) => [socket, own.now, own.quiesced, own.readers_inside, own.pending_lines]),
});

export function Clocks({ lane }: PaneProps) {
  const { runtime, board } = useCloseUp(lane.run)?.coherence ?? {};
  const { period_s } = useSetup(lane);
  const horizon = runtime?.horizon ?? null;
  // With many sockets the queue lies below the fold, so its first reason stands at the top too.
  const oldest = runtime?.waiting[0];
  return (
    <Sheet>
      {runtime && <TableBehind make={() => [clockTable(runtime)]} />}
      {runtime && horizon !== null && (
        <div className="spread clocks-head">
          <Formula runtime={runtime} horizon={horizon} />
          <span className="muted">1 tick = {duration(period_s)}</span>
        </div>
      )}
      {oldest && runtime && runtime.clocks.length > ROOMY_SOCKETS && (
        <p className="oldest-waiting">
          <strong>{count(runtime.waiting_count)} freed and held back.</strong> {oldest.why}
        </p>
      )}
      <Body>
        {({ width, height }) => {
          const rows = (runtime?.clocks.length ?? 0) + 2;
          const scale = Math.max(1, Math.min(1.5, width / 450, height / (62 * rows)));
          return (
            <Scroll>
              <div className="clocks">
                {runtime && horizon !== null ? (
                  <TickLine
                    runtime={runtime}
                    horizon={horizon}
                    width={(width - SCROLL_BAR) / scale}
                    scale={scale}
                  />
                ) : (
                  <NoClocks lane={lane} />
                )}
                <Queue runtime={runtime} />
              </div>
            </Scroll>
          );
        }}
      </Body>
      {board && board.threads.length > 0 && <LastStep lane={lane} taken={board.steps_taken} />}
    </Sheet>
  );
}

export function ClocksKey() {
  return (
    <>
      <p>○ The time now on a socket’s clock, in ticks.</p>
      <p>
        ◆ When the socket last quiesced: it dropped the stale data from its cache. It does so only while none
        of its readers is active.
      </p>
      <p>
        “To drop” lists the cache lines that the socket will drop next time. By default, they are those that
        others have changed.
      </p>
      <p>
        An object that was freed before the safe tick, in the shaded part, is in no cache and can be reused.
        The Bounded Incoherence paper writes Q for the safe tick, and Qi for ◆.
      </p>
    </>
  );
}
