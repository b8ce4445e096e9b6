// The timeline with its controls: pause, rewind, and back to now.
import { useEffect, useState } from "react";
import type { Host } from "../engine/generated";
import { Panel, Plot } from "../traces/Panel";
import { Button } from "../ui/Button";
import { Icon, IconButton } from "../ui/Icon";
import { Segmented } from "../ui/Segmented";
import { usePlayerKeys } from "../workbench/shortcuts";
import { HostTimeline } from "./HostTimeline";
import { monitorOf, shownIndex, step, togglePlaying, useLive } from "./store";
import { clockTime, day } from "./wording";

const SPANS = [
  { id: 120, label: "2 min" },
  { id: 600, label: "10 min" },
  { id: Infinity, label: "All" },
];
/** A long range is played in about this many beats of a second. */
const BEATS = 120;

function stepByHand(ticks: number): void {
  useLive.setState({ playing: false });
  step(ticks);
}

const KEYS = {
  toggle: togglePlaying,
  step: stepByHand,
  jump: (to: "start" | "end") => stepByHand((to === "start" ? -1 : 1) * useLive.getState().ticks.length),
};

export function Player({ host }: { host: Host }) {
  const live = useLive();
  const [isLive, { playing, cursor, ticks }] = [monitorOf(live) !== undefined, live];
  const [span, setSpan] = useState(isLive ? 120 : Infinity);
  const [replaying, stride] = [playing && cursor !== null, isLive ? 3 : Math.ceil(ticks.length / BEATS)];
  useEffect(() => {
    const timer = replaying ? setInterval(() => step(stride), 1000) : undefined;
    return () => clearInterval(timer);
  }, [replaying, stride]);
  usePlayerKeys(KEYS);
  const time = ticks[shownIndex(live)]?.time_s ?? 0;
  const head = (
    <div className="player">
      <Button look="primary icon" aria-label={playing ? "Pause" : "Play"} onClick={togglePlaying}>
        <Icon name={playing ? "pause" : "play"} />
      </Button>
      <IconButton icon="stepBack" label="Step back" onClick={() => stepByHand(-1)} />
      <IconButton icon="stepForward" label="Step forward" onClick={() => stepByHand(1)} />
      <output aria-live="off">
        {!isLive && `${day(time)}, `}
        {clockTime(time)}
      </output>
      {isLive && cursor !== null && (
        <Button onClick={() => useLive.setState({ cursor: null, playing: true })}>Back to now</Button>
      )}
      {ticks.some(({ findings }) => findings.length > 0) && (
        <span className="flag-key muted small">with findings</span>
      )}
      <Segmented label="Span" options={SPANS} value={span} onChange={setSpan} />
    </div>
  );
  return (
    <Panel title="Timeline" area="over-time" head={head} basis="measured">
      <Plot>{(size) => <HostTimeline host={host} span={span} size={size} />}</Plot>
    </Panel>
  );
}
