// How each program fares, and what the scheduler thinks of it.
import { max } from "d3";
import type { ProgramView } from "../../engine/generated";
import type { Picture } from "../../state/session";
import { DataTable } from "../../ui/DataTable";
import { letterOf, percent } from "../../ui/format";
import { Glossed, Term } from "../../ui/Term";
import type { PaneProps, PaneViewProps } from "../../workbench/lab";
import { ScrollingBody, Sheet } from "../../workbench/sheet/Sheet";
import { hue } from "./Drawing";
import { hasPrograms, resultOf, times, useMoment } from "./runs";

const SLOWDOWN =
  "How many times as long the program takes as it would with the channel to itself. 1× is no slowdown.";

/** All panes share it. */
const scaleOf = ({ lanes }: Picture) =>
  max(
    lanes.flatMap(({ run }) => resultOf(run).slowdowns),
    (slowdown) => slowdown,
  ) ?? 1;

export function Name({ source, name }: { source: number; name: string | undefined }) {
  return (
    <span className="mc-name">
      <span className="mc-letter" style={hue(source)}>
        <b>{letterOf(source)}</b>
      </span>
      <span className="clipped">{name === letterOf(source) ? `Program ${name}` : name}</span>
    </span>
  );
}

function Bar({ source, slowdown, scale }: { source: number; slowdown: number | null; scale: number }) {
  return (
    <span className="mc-bar" style={hue(source)}>
      <span style={{ width: `${80 * Math.min(1, (slowdown ?? 0) / scale)}%` }} />
      <strong>{times(slowdown)}</strong>
    </span>
  );
}

function Standing({ program: { standing, is_held_back } }: { program: ProgramView }) {
  return (
    <span className={is_held_back ? "mc-standing held" : "mc-standing"}>
      {standing && <Glossed text={standing} />}
    </span>
  );
}

export function Slowdowns({ picture, lane, programs }: PaneProps & { programs: ProgramView[] }) {
  const [{ names }, scale] = [resultOf(lane.run), scaleOf(picture)];
  return (
    <div className="mc-slowdowns">
      <p className="muted aside">
        <Term meaning={SLOWDOWN}>Slowdown</Term> so far
      </p>
      <ul aria-label="Slowdowns" data-many={programs.length > 4}>
        {[...programs.entries()].map(([source, program]) => (
          <li key={source}>
            <Name source={source} name={names[source]} />
            <Bar source={source} slowdown={program.slowdown} scale={scale} />
            <Standing program={program} />
          </li>
        ))}
      </ul>
    </div>
  );
}

export function Programs({ picture, lane }: PaneViewProps) {
  const programs = useMoment(lane)?.programs ?? [];
  const [{ names }, scale, isSlowed] = [resultOf(lane.run), scaleOf(picture), hasPrograms(picture)];
  return (
    <Sheet>
      <ScrollingBody>
        <DataTable
          className="mc-programs"
          rows={programs}
          columns={[
            { head: "Program", cell: (_, source) => <Name source={source} name={names[source]} /> },
            isSlowed && {
              head: "Slowdown",
              meaning: SLOWDOWN,
              className: "wide",
              cell: ({ slowdown }, source) => <Bar source={source} slowdown={slowdown} scale={scale} />,
            },
            { head: <Glossed text="Row hits" />, cell: (program) => percent(program.row_hit_pct) },
            {
              head: "Served",
              meaning: "Its share of the requests that the controller has served.",
              cell: (program) => percent(program.share_pct),
            },
            {
              head: "Status",
              meaning: "What the scheduler takes the program for at this moment.",
              cell: (program) => <Standing program={program} />,
            },
          ]}
        />
      </ScrollingBody>
    </Sheet>
  );
}
