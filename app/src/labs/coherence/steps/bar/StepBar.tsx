import { type Table, TableBehind } from "../../../../charts/TableBehind";
import type { Move } from "../../../../engine/generated";
import { useClock } from "../../../../state/clock";
import { useCloseUps } from "../../../../state/closeUps";
import type { Picture } from "../../../../state/session";
import { useView } from "../../../../state/view";
import { Button } from "../../../../ui/Button";
import { useWindowEvent } from "../../../../ui/useWindowEvent";
import { viewId } from "../../../../workbench/lab";
import { isTaken } from "../../../../workbench/shortcuts";
import { Findings } from "../bug/Findings";
import { findAndPlay } from "../bug/searches";
import { startOver, stepsOf, takeStep } from "../order";
import { OrderStrip } from "./OrderStrip";
import "./bar.css";

const DIGITS = 9;

/** The moves of all panes. One is blocked only if it is in all of them. */
function useMoves({ lanes }: Picture): Move[] {
  const details = useCloseUps();
  const moves = new Map<string, Move>();
  for (const move of lanes.flatMap(({ run }) => details[run.id]?.coherence?.board?.moves ?? []))
    if (!moves.has(move.token) || move.blocked === null) moves.set(move.token, move);
  return [...moves.values()];
}

function useDigitKeys(moves: Move[]): void {
  useWindowEvent("keydown", (event) => {
    const move = /^[1-9]$/.test(event.key) && moves[Number(event.key) - 1];
    // Each step is an entry of the browser's history, which a held key would flood.
    if (!move || event.repeat || event.ctrlKey || event.metaKey || event.altKey || isTaken(event)) return;
    event.preventDefault();
    takeStep(move.token);
  });
}

const stepTables = ({ lanes }: Picture): Table[] =>
  lanes.map((lane) => ({
    title: `Steps: ${lane.variant.label}`,
    head: ["Time (s)", "Who", "What"],
    rows: stepsOf(lane).map(({ time_s, actor, text }) => [time_s, actor, text]),
  }));

export function StepBar({ picture }: { picture: Picture }) {
  const moves = useMoves(picture);
  const ahead = useClock(({ time, duration }) => time < duration);
  const searching = useView(({ view }) => viewId(view) === "bug");
  useDigitKeys(moves);
  return (
    <div className="step-bar">
      <TableBehind make={() => stepTables(picture)} />
      <fieldset className="moves" aria-label="Who steps next">
        <p>
          <span className="muted">{ahead ? "Take over:" : "Your turn:"}</span> who steps next?
        </p>
        {moves.map(({ token, label, blocked }, i) => (
          // A blocked move stays a button: after quick clicks the board on screen may be a step behind.
          <Button
            key={token}
            look={blocked ? "blocked" : undefined}
            title={blocked ?? undefined}
            aria-keyshortcuts={i < DIGITS ? String(i + 1) : undefined}
            onClick={() => takeStep(token)}
          >
            {label}
            {i < DIGITS && (
              <span className="digit" aria-hidden="true">
                {i + 1}
              </span>
            )}
          </Button>
        ))}
      </fieldset>
      <OrderStrip picture={picture} />
      <Button onClick={startOver}>Start over</Button>
      <Button onClick={findAndPlay}>Find a bug</Button>
      {!searching && <Findings picture={picture} />}
    </div>
  );
}
