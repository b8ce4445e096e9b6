// The dock's tab for typed statements: the statements, and each engine's steps as a strip.

import { type Table, TableBehind } from "../../charts/TableBehind";
import { clock, useClock } from "../../state/clock";
import { valueAt } from "../../state/document";
import type { Lane, Picture } from "../../state/session";
import { stepIndex } from "../../state/stops";
import { useView } from "../../state/view";
import { Button } from "../../ui/Button";
import { TypedWork } from "../../workbench/TypedWork";
import { dropCrashes } from "./power";
import { phaseOf, resultOf } from "./runs";

const KEY = "workload.statements";
const LETTERS = { store: "S", flush: "F", fence: "|", left_out: "×", crash: "!", other: "·" };
/** With more steps than this, a cell has no room for its letter. */
const MOST_LETTERED = 70;

const stepTables = ({ lanes }: Picture): Table[] =>
  lanes.map(({ run, variant }) => ({
    title: `Steps: ${variant.label}`,
    head: ["Step", "Of", "What", "Why"],
    rows: resultOf(run).steps.map((step, index) => [index, phaseOf(run, step), step.text, step.why]),
  }));

/** The player's buttons and keys do what a click on it does. */
function Strip({ lane: { run, variant }, longest }: { lane: Lane; longest: number }) {
  const { steps } = resultOf(run);
  const now = useClock(({ time }) => Math.min(steps.length - 1, stepIndex(time)));
  return (
    <>
      <span className="clipped">{variant.label}</span>
      <div
        className="device-strip"
        aria-hidden="true"
        style={{ gridTemplateColumns: `repeat(${longest}, minmax(0, 1fr))` }}
        data-dense={longest > MOST_LETTERED}
      >
        {[...steps.entries()].map(([index, { kind, text, recovering }]) => (
          <button
            key={index}
            type="button"
            tabIndex={-1}
            title={`${index}: ${text}`}
            data-kind={kind}
            data-recovering={recovering}
            data-now={index === now}
            onClick={() => clock.visit(index)}
          >
            {longest <= MOST_LETTERED && LETTERS[kind]}
          </button>
        ))}
      </div>
    </>
  );
}

export function StepBar({ picture }: { picture: Picture }) {
  const text = String(valueAt(picture.scenario.document, KEY))
    .replace(/#.*/g, "")
    .trim()
    .replace(/\s*;?\s*\n\s*/g, "; ");
  const longest = Math.max(...picture.lanes.map(({ run }) => resultOf(run).steps.length));
  return (
    <div className="device-steps">
      <TableBehind make={() => stepTables(picture)} />
      <div className="device-controls">
        <TypedWork
          name={KEY}
          text={text}
          cleanUp={dropCrashes(picture)}
          className="field"
          aria-label="Statements"
          title="read 2; insert 9 Ida; update 2 Bob; delete 2; commit; abort; checkpoint"
        />
        <Button onClick={() => useView.setState({ view: "bug" })}>Find a bug</Button>
      </div>
      <div className="device-strips">
        {picture.lanes.map((lane) => (
          <Strip key={lane.index} lane={lane} longest={longest} />
        ))}
      </div>
    </div>
  );
}
