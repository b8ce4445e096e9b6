// The options from the best to the worst, as bars on one scale with their ranges.
import type { Plan, PlanFit, PlanOption } from "../engine/generated";
import { Button } from "../ui/Button";
import { Basis } from "../workbench/Basis";
import { changeSheet, type Sheet } from "./form";
import { openInLab } from "./usePlan";

const FITS: Record<PlanFit, string | null> = {
  fits: null,
  unknown: "may not fit",
  tight: "little room",
  fills_node: "fills a node",
  too_large: "does not fit",
};

/** A range is cut off at this many times the best speed, so that the bars stay long enough to compare. */
const LONGEST_RANGE = 1.6;

/** The engine has rounded it already. */
const shown = (speed: number) => speed.toLocaleString("en-US", { maximumSignificantDigits: 3 });

function Row({ option, most, isChosen }: { option: PlanOption; most: number; isChosen: boolean }) {
  const { id, name, fit, needs, speed, low, high } = option;
  const at = (value: number) => (100 * Math.min(value, most)) / most;
  const hasSpeed = speed !== null && low !== null && high !== null;
  return (
    <li>
      <button
        type="button"
        aria-pressed={isChosen}
        data-fit={fit}
        onClick={() => changeSheet({ option: id })}
      >
        <span className="plan-name">
          <strong>{name}</strong> {FITS[fit] && <span className="tag plan-misfit">{FITS[fit]}</span>}{" "}
          {needs && hasSpeed && (
            <span className="tag" title={`It needs ${needs}`}>
              needs setup
            </span>
          )}
        </span>
        {hasSpeed && (
          <>
            <span className="plan-bar" aria-hidden>
              <span style={{ width: `${at(speed)}%` }} />
              {high > low && (
                <i data-cut={high > most} style={{ left: `${at(low)}%`, width: `${at(high) - at(low)}%` }} />
              )}
            </span>
            <span className="plan-speed">
              <strong>{shown(speed)}</strong>{" "}
              <small>{high > low ? `${shown(low)} to ${shown(high)}` : id === "untuned" && "baseline"}</small>
            </span>
          </>
        )}
      </button>
    </li>
  );
}

export function Options({
  plan: { options },
  sheet,
  chosen,
}: {
  plan: Plan;
  sheet: Sheet;
  chosen?: PlanOption;
}) {
  const timed = options.filter(({ speed }) => speed !== null);
  const greatest = (key: "speed" | "high") => Math.max(...timed.map((option) => option[key] ?? 0));
  const most = Math.min(greatest("high"), LONGEST_RANGE * greatest("speed"));
  return (
    <section className="plan-options" aria-label="Options">
      <header>
        <h2>Options, best first</h2>
        {timed.length > 0 && (
          <p className="muted">
            {timed[0]?.unit} · <Basis basis="modelled" />
          </p>
        )}
      </header>
      <ol>
        {options.map((option) => (
          <Row key={option.id} option={option} most={most} isChosen={option === chosen} />
        ))}
      </ol>
      {timed.length > 0 && (
        <footer>
          <Button look="primary" onClick={() => openInLab(sheet)}>
            {timed.length > 1 ? "Compare the two best in the lab" : "Open it in the lab"}
          </Button>
          <p className="muted">
            A bar is the likely speed. The line is the range from the worst case to the best.
          </p>
        </footer>
      )}
    </section>
  );
}
