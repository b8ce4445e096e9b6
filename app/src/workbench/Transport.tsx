import { clock, naturalSpeed, SPEED_DOUBLINGS, STOPS_PER_S, useClock } from "../state/clock";
import { stepIndex } from "../state/stops";
import { Button } from "../ui/Button";
import { moment, speed, stepRate } from "../ui/format";
import { Icon, IconButton } from "../ui/Icon";

const inTime = (time: number, end: number) => `${moment(time, end)} of ${moment(end, end)}`;
const inSteps = (time: number, end: number) => `Step ${Math.min(stepIndex(time), end - 1)} of ${end - 1}`;

function Readout({ write }: { write: typeof inTime }) {
  return <span className="readout">{useClock(({ time, duration }) => write(time, duration))}</span>;
}

export function Transport({ countsSteps }: { countsSteps?: boolean }) {
  const playing = useClock((state) => state.playing);
  const doublings = useClock((state) => state.doublings);
  const pace = useClock(({ duration, stops }) =>
    stops.length > 0
      ? stepRate(STOPS_PER_S * 2 ** doublings)
      : speed(naturalSpeed(duration) * 2 ** doublings),
  );
  return (
    <div className="transport">
      <Button look="primary icon play" aria-label={playing ? "Pause" : "Play"} onClick={clock.toggle}>
        <Icon name={playing ? "pause" : "play"} />
      </Button>
      <IconButton icon="restart" label="Back to the start" onClick={() => clock.seek(0)} />
      <IconButton icon="stepBack" label="Step back" onClick={() => clock.step(-1)} />
      <IconButton icon="stepForward" label="Step forward" onClick={() => clock.step(1)} />
      <Readout write={countsSteps ? inSteps : inTime} />
      <label className="speed">
        <input
          type="range"
          aria-label="Speed"
          aria-valuetext={pace}
          {...SPEED_DOUBLINGS}
          value={doublings}
          onChange={(event) => clock.setDoublings(event.target.valueAsNumber)}
        />
        {pace}
      </label>
    </div>
  );
}
