import type { ReactNode } from "react";
import type { PolicyInfo } from "../engine/generated";
import { changeTime, edit } from "../state/actions";
import { useClock } from "../state/clock";
import { TOO_LATE, useEnded } from "../state/ended";
import { type Lane, machineOf, type Picture, periodAt, useSession } from "../state/session";
import { useFromNow, useView } from "../state/view";
import { Button } from "../ui/Button";
import { capitalised, moment } from "../ui/format";
import { Popover } from "../ui/Popover";
import { Segmented } from "../ui/Segmented";
import { type PaneProps, useLab, useNoun } from "./lab";

/** Whether a change rewrites the run or branches it at the playhead. */
export function When({ tooLate = false }: { tooLate?: boolean }) {
  const fromNow = useFromNow();
  const now = useClock(({ time, duration }) => moment(time, duration));
  return (
    <div className="when">
      <Segmented
        label="When a change applies"
        options={[
          { id: "start", label: "From the start" },
          { id: "now", label: `From now (${now})` },
        ]}
        value={fromNow ? "now" : "start"}
        onChange={(id) => useView.setState({ fromNow: id === "now" })}
      />
      {tooLate && <p className="small">{TOO_LATE}. Go back in time, or change it from the start.</p>}
      {fromNow && !tooLate && (
        <p className="muted small">The run without this change stays in the chart, for comparison.</p>
      )}
    </div>
  );
}

/** Controls that change one variant, beneath the choice of when. They are off when nothing is left to change. */
export function Changes({ lane, children }: { lane: Lane; children: ReactNode }) {
  const fromNow = useFromNow();
  const tooLate = useEnded(lane) && fromNow;
  return (
    <>
      <When tooLate={tooLate} />
      <fieldset className="changes" disabled={tooLate}>
        {children}
      </fieldset>
    </>
  );
}

/** A script is no more in stock Linux than a research patch is, but nobody would think so. */
const isResearch = (policy?: PolicyInfo) => policy?.research && policy.id !== SCRIPT;

export const SCRIPT = "script";

export const openScript = (focus?: number) => useView.setState({ side: "script", focus });

const Research = () => (
  <span className="tag" title="A research policy: it is not in stock Linux">
    research
  </span>
);

interface ListProps {
  picture: Picture;
  /** As typed: `bind:1`. */
  current?: string;
  onChoose: (policy: string) => void;
}

function Entry({ policy, picture, current, onChoose }: ListProps & { policy: PolicyInfo }) {
  const words = (
    <>
      <strong>{policy.label}</strong> {isResearch(policy) && <Research />}
      <span className="summary">{policy.summary}</span>
    </>
  );
  if (!policy.takes_node) {
    return (
      <button
        type="button"
        className="entry"
        aria-current={policy.id === current}
        onClick={() => onChoose(policy.id)}
      >
        {words}
      </button>
    );
  }
  return (
    <div className="entry">
      {words}
      <div className="chips">
        <span className="muted">Node</span>
        {machineOf(picture.scenario)
          .nodes.filter((node) => node.memory_bytes > 0)
          .map(({ id }) => (
            <Button
              key={id}
              aria-label={`${policy.label}, node ${id}`}
              aria-current={`${policy.id}:${id}` === current}
              onClick={() => onChoose(`${policy.id}:${id}`)}
            >
              {id}
            </Button>
          ))}
      </div>
    </div>
  );
}

export function PolicyList(props: ListProps) {
  const { entry, scenario } = props.picture;
  return (
    <div className="entries">
      {entry.policies
        .filter((policy) => !policy.needs_trace || scenario.trace)
        .sort((a, b) => Number(a.takes_node) - Number(b.takes_node))
        .map((policy) => (
          <Entry key={policy.id} policy={policy} {...props} />
        ))}
    </div>
  );
}

export function usePolicy({ variant }: Lane, atPlayhead: boolean) {
  const period = useClock(({ time }) => periodAt(variant, atPlayhead ? time : 0));
  const info = useSession((session) => session.picture?.entry.policies.find(({ id }) => id === period.id));
  return { period, info };
}

/** It bears the variant's name, unless `plain`, for a pane that names the variant elsewhere. */
export function PolicyMenu({ picture, lane, plain }: PaneProps & { plain?: boolean }) {
  const { period, info } = usePolicy(lane, true);
  const edited = usePolicy(lane, useFromNow()).period;
  const { noSwapFromNow } = useLab();
  const noun = useNoun();
  const label = plain || lane.variant.policies.length > 1 ? period.label : lane.variant.label;
  const face = (
    <>
      <span className="clipped">{label}</span> {isResearch(info) && <Research />}
    </>
  );
  return (
    <Popover
      label={`${capitalised(noun)}: ${label}${isResearch(info) ? ", research" : ""}`}
      className="select policy"
      face={face}
    >
      {(close) => {
        const choose = (policy: string) => {
          const at_s = noSwapFromNow ? null : changeTime();
          if (policy !== edited.policy) edit({ kind: "swap_policy", variant: lane.index, policy, at_s });
          if (policy === SCRIPT) openScript(lane.index);
          close();
        };
        const list = <PolicyList picture={picture} current={edited.policy} onChoose={choose} />;
        if (!noSwapFromNow) return <Changes lane={lane}>{list}</Changes>;
        return (
          <>
            <p className="no-swap muted small">{noSwapFromNow}</p>
            {list}
          </>
        );
      }}
    </Popover>
  );
}
