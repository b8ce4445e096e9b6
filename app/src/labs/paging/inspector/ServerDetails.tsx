// A server: what can be done to it, and how it fares in every pane.
import { useState } from "react";
import type { ServerEvent } from "../../../engine/generated";
import { edit, playheadForEdit } from "../../../state/actions";
import { useClock } from "../../../state/clock";
import { useCloseUps } from "../../../state/closeUps";
import { TOO_LATE } from "../../../state/ended";
import { useView } from "../../../state/view";
import { Button } from "../../../ui/Button";
import { Field } from "../../../ui/Field";
import { bytes, moment, shortCount, UNKNOWN } from "../../../ui/format";
import { Segmented } from "../../../ui/Segmented";
import { Across, type Line, type Moment, whileRunning } from "../../../workbench/inspector/Across";
import { revealPane } from "../../../workbench/inspector/GoTo";
import type { PaneProps } from "../../../workbench/lab";
import { statusWords } from "../rack/status";
import { serverNode } from "../setup";
import { Links } from "./Network";

const ALL = -1;
/** Of a state, in a table with several panes. */
const MOST_LETTERS = 13;
const DELAY_US = { min: 1, max: 100_000, first: 200 };

type Props = PaneProps & { server: number };

function Actions({ picture, lane, server }: Props) {
  const { lanes } = picture;
  const [inAll, setInAll] = useState(false);
  const [delay, setDelay] = useState(DELAY_US.first);
  const reached = inAll ? lanes : [lane];
  const now = useClock(({ time, duration }) => moment(time, duration));
  const ended = useClock(({ time }) => reached.every(({ run }) => time >= run.result.duration_s));
  const states = useCloseUps((details) =>
    reached.map(({ run }) => details[run.id]?.paging?.servers[server]?.state).join(),
  ).split(",");
  const all = (state: string) => states.every((each) => each === state);
  const action = (label: string, action: Partial<ServerEvent>, possible: boolean) => (
    <Button
      disabled={ended || !possible}
      onClick={() => {
        edit({ kind: "add_event", variant: inAll ? null : lane.index, action, at_s: playheadForEdit() });
        revealPane(picture, lane);
      }}
    >
      {label}
    </Button>
  );
  const options = [
    ...lanes.map(({ index, variant }) => ({ id: index, label: variant.label })),
    { id: ALL, label: "Every variant" },
  ];
  return (
    <>
      <p className="muted small">From now ({now}), in:</p>
      <Segmented
        label="Where the change applies"
        options={options}
        value={inAll ? ALL : lane.index}
        onChange={(id) => {
          setInAll(id === ALL);
          if (id !== ALL) useView.setState({ focus: id });
        }}
      />
      <div className="server-actions">
        {action("Fail", { fail_server: server }, !all("failed"))}
        {all("slow")
          ? action("Back to speed", { slow_server: { server, delay_us: 0 } }, true)
          : action("Slow down", { slow_server: { server, delay_us: delay } }, !all("failed"))}
        {action("Replace", { replace_server: server }, true)}
      </div>
      {ended ? (
        <p className="small">{TOO_LATE}. Go back in time to change a server.</p>
      ) : (
        <Field
          label="Slow down by"
          unit="µs"
          help="Added to each reply."
          range={DELAY_US}
          value={String(delay)}
          onCommit={(text) => setDelay(Number(text))}
        />
      )}
    </>
  );
}

export function ServerDetails(props: Props) {
  const { picture, lane, server } = props;
  const node = serverNode(server);
  const route = useCloseUps((details) => details[lane.run.id]?.paging?.servers[server]?.route);
  const of = ({ detail }: Moment) => detail?.paging?.servers[server];
  const state = (at: Moment) => {
    const view = of(at);
    return view
      ? (statusWords(view).find((words) => picture.lanes.length < 2 || words.length <= MOST_LETTERS) ?? "up")
      : UNKNOWN;
  };
  const lines: Line[] = [
    { label: "State", read: state },
    { label: "Stored", read: (at) => bytes(of(at)?.stored_bytes) },
    {
      label: "Requests/s",
      read: whileRunning(({ run, frame }) => shortCount(run.node(node, "requests_per_s")(frame))),
    },
  ];
  return (
    <>
      <Actions {...props} />
      <Across picture={picture} lines={lines} />
      <p className="muted small">
        Route: <code>{route}</code>
      </p>
      <Links picture={picture} node={node} />
    </>
  );
}
