// How a run ends: with its answer, or with the pages that it lost.
import type { CSSProperties } from "react";
import type { AnswerView } from "../../engine/generated";
import { useEnded } from "../../state/ended";
import type { Lane } from "../../state/session";
import { select } from "../../state/view";
import { Button } from "../../ui/Button";
import { count, duration, plural } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import type { PaneProps } from "../../workbench/lab";

const MOST_NAMED = 6;

export function Answer({ answer }: { answer: AnswerView }) {
  return (
    <>
      <p className="small">{answer.summary}</p>
      <p className={answer.same_as_unpaged ? "answer-check better" : "answer-check worse"}>
        <Icon name={answer.same_as_unpaged ? "check" : "close"} />
        {answer.same_as_unpaged ? "Same as without paging" : "Not the same as without paging"}
      </p>
    </>
  );
}

export function Finish({ lane }: { lane: Lane }) {
  const { duration_s, paging } = lane.run.result;
  return (
    <div className="ending">
      <div>
        <strong>Finished in {duration(duration_s)}</strong>
        {paging?.answer && <Answer answer={paging.answer} />}
      </div>
    </div>
  );
}

export function LostPages({ lane, most = Infinity }: { lane: Lane; most?: number }) {
  const { paging, metrics } = lane.run.result;
  const named = paging?.lost.slice(0, most) ?? [];
  const more = (metrics.pages_lost ?? 0) - named.length;
  return (
    <div className="chips">
      {named.map(({ page, name }) => (
        <Button
          key={page}
          aria-label={`Lost page ${name}`}
          onClick={() => select({ kind: "page", region: 0, cell: page }, lane.index)}
        >
          {name}
        </Button>
      ))}
      {more > 0 && <span className="muted">and {count(more)} more</span>}
    </div>
  );
}

/** Appears when the playhead reaches the loss. `room` is the part of the view that it may cover. */
export function Loss({ lane, room }: PaneProps & { room?: CSSProperties }) {
  const { failure, metrics, events } = lane.run.result;
  if (!useEnded(lane)) return null;
  return (
    <div className="ending loss" style={room}>
      <div role="status">
        <strong>{metrics.pages_lost ? `${plural(metrics.pages_lost, "page")} lost` : "Stopped"}</strong>
        <LostPages lane={lane} most={MOST_NAMED} />
        <p className="small">{metrics.pages_lost ? events.at(-1)?.reason : failure}</p>
      </div>
    </div>
  );
}
