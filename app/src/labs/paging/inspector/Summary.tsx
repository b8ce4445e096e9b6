// The work of the variant in focus, what its RAID level buys, and how it ends.
import { useEnded } from "../../../state/ended";
import { count, number } from "../../../ui/format";
import { Basis } from "../../../workbench/Basis";
import { type Fact, Facts } from "../../../workbench/inspector/Facts";
import type { PaneProps } from "../../../workbench/lab";
import { Answer, LostPages } from "../Ending";
import { useSetup } from "../setup";

const RANK_DIGITS = 3;

function Outcome({ lane }: PaneProps) {
  const { paging } = lane.run.result;
  const ended = useEnded(lane);
  if (!ended || !paging) return null;
  if (paging.lost.length > 0) {
    return (
      <details>
        <summary>Lost pages</summary>
        <LostPages lane={lane} />
      </details>
    );
  }
  if (!paging.answer) return null;
  const ranks = paging.answer.top.map(
    ([vertex, rank]): Fact => [String(vertex), rank.toPrecision(RANK_DIGITS)],
  );
  return (
    <>
      <Answer answer={paging.answer} />
      {ranks.length > 0 && (
        <details>
          <summary>Highest ranks</summary>
          <Facts facts={ranks} />
        </details>
      )}
    </>
  );
}

export function Summary(pane: PaneProps) {
  const { picture, lane } = pane;
  const setup = useSetup(lane);
  const facts = {
    "Pages of 4 KiB": count(setup.pages),
    References: count(setup.references),
    "RAID level": setup.level_label,
    "Bytes stored per byte of data": number(setup.storage_factor),
    "Servers that may fail": count(setup.failures_survived),
  };
  return (
    <section aria-label="Work">
      <h2>{picture.scenario.trace ? "The replay" : setup.workload}</h2>
      <Facts facts={Object.entries(facts)} />
      <p className="muted small">
        The program runs on real data. Its times are <Basis basis="modelled" />.
      </p>
      <Outcome {...pane} />
    </section>
  );
}
