// One variant on stage: its policy, its picture and its key figures.
import { dashOf } from "../charts/curves";
import { edit, showVariants } from "../state/actions";
import { useClock } from "../state/clock";
import { LinkButton } from "../ui/Button";
import { duration, moment, percent } from "../ui/format";
import { IconButton } from "../ui/Icon";
import { Term } from "../ui/Term";
import { useSize } from "../ui/useSize";
import { Figures } from "./Figures";
import { Focus } from "./Focus";
import { isTimed, type PaneProps, useLab, usePaneView } from "./lab";
import { openScript, PolicyMenu, SCRIPT } from "./PolicyMenu";
import { Settings } from "./Settings";

function Status({ picture, lane }: PaneProps) {
  const { run } = lane;
  const { duration_s, failure } = run.result;
  const done = useClock(({ time }) =>
    time >= duration_s ? null : Math.floor(run.metric("progress_pct")(run.frameAt(time))),
  );
  const position = picture.lanes.indexOf(lane);
  const lab = useLab();
  const untimed = lab.stops ? "last step" : "ended";
  const finish = isTimed(lab, picture) ? `finished in ${duration(duration_s)}` : untimed;
  const end = picture.scenario.trace ? "trace ended" : finish;
  return (
    <p className="status">
      <svg viewBox="0 0 26 4" aria-hidden="true">
        <path d="M0 2h26" strokeDasharray={dashOf(position, picture.lanes.length)} />
      </svg>
      {position === 0 && picture.lanes.length > 1 && (
        <span>
          <Term meaning="The other panes show how their figures differ from this one’s.">baseline</Term> ·{" "}
        </span>
      )}
      {done === null ? <strong>{failure ? "stopped" : end}</strong> : `work ${percent(done)} done`}
      <span
        className="progress"
        style={{ scale: `${done === null && !failure ? 1 : (done || 0) / 100} 1` }}
      />
    </p>
  );
}

function Remarks({ picture, lane: { index, variant } }: PaneProps) {
  const countsSteps = useLab().countsSteps?.(picture);
  const span = useClock((state) => state.duration);
  const when = (time: number) => (countsSteps ? `step ${time}` : moment(time, Math.max(span, time)));
  return (
    <div className="remarks">
      {variant.ghost && (
        <p className="branch">
          <span className="clipped" title={variant.ghost.change}>
            At {when(variant.ghost.from_s)}: {variant.ghost.change}
          </span>
          <LinkButton onClick={() => edit({ kind: "clear_changes", variant: index })}>
            Clear changes
          </LinkButton>
        </p>
      )}
    </div>
  );
}

const Message = ({ lane }: PaneProps) => <p className="failure">{lane.run.result.failure}</p>;

export function Pane({ picture, lane }: PaneProps) {
  const { PaneMenus = PolicyMenu, Failure = Message } = useLab();
  const { View, tellsFailure, spans } = usePaneView(picture);
  const [ref, size] = useSize<HTMLDivElement>();

  return (
    <section className="pane" aria-label={`Pane ${picture.lanes.indexOf(lane) + 1}: ${lane.variant.label}`}>
      <div className="pane-head">
        <PaneMenus picture={picture} lane={lane} />
        <Settings picture={picture} lane={lane} />
        {lane.variant.policies.at(-1)?.id === SCRIPT && (
          <IconButton icon="edit" label="Edit the script" onClick={() => openScript(lane.index)} />
        )}
        {spans && <Focus picture={picture} lane={lane} />}
        <Status picture={picture} lane={lane} />
        {picture.scenario.shown.length > 1 && (
          <IconButton
            icon="close"
            label={`Remove ${lane.variant.label}`}
            onClick={() => showVariants((now) => now.filter((index) => index !== lane.index))}
          />
        )}
      </div>
      <div ref={ref} className="pane-view">
        {size && <View picture={picture} lane={lane} size={size} />}
        {lane.run.result.failure && !tellsFailure && <Failure picture={picture} lane={lane} />}
      </div>
      {!spans && <Figures picture={picture} lane={lane} />}
      {!spans && picture.lanes.some(({ ghost }) => ghost) && <Remarks picture={picture} lane={lane} />}
    </section>
  );
}
