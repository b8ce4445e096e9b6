import { useClock } from "../../state/clock";
import { type Detail, useCloseUps } from "../../state/closeUps";
import type { Run } from "../../state/run";
import type { Picture } from "../../state/session";
import { Explained } from "../../ui/Term";
import { Basis } from "../Basis";

export interface Moment {
  run: Run;
  frame: number;
  /** The run is over, and `frame` is its last. */
  ended: boolean;
  detail: Detail | undefined;
}

export interface Line {
  label: string;
  meaning?: string;
  read: (moment: Moment) => string;
}

/** The selected thing's numbers at the playhead, in every pane. */
export function Across({ picture: { lanes }, lines }: { picture: Picture; lines: Line[] }) {
  const time = useClock((state) => state.time);
  const details = useCloseUps();
  const moments = lanes.map(({ index, run }) => ({
    index,
    run,
    frame: run.frameAt(time),
    ended: time >= run.result.duration_s,
    detail: details[run.id],
  }));
  return (
    <table className="numbers across" data-count={lanes.length}>
      <thead>
        <tr>
          <td />
          {lanes.map(({ index, variant }) => (
            <th key={index} scope="col" title={variant.label}>
              {variant.label}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {lines.map(({ label, meaning, read }) => (
          <tr key={label}>
            <th scope="row">
              <Explained text={label} meaning={meaning} />
            </th>
            {moments.map((moment) => (
              <td key={moment.index}>{read(moment)}</td>
            ))}
          </tr>
        ))}
        <tr>
          <th scope="row">Figures are</th>
          {lanes.map(({ index, run }) => (
            <td key={index}>
              <Basis basis={run.result.basis} />
            </td>
          ))}
        </tr>
      </tbody>
    </table>
  );
}

/** A run's last rates say nothing of the time after it. */
export const whileRunning =
  (read: Line["read"]): Line["read"] =>
  (moment) =>
    moment.ended ? "ended" : read(moment);
