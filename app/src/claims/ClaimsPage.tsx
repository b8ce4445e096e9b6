// Every published figure that a built-in scenario lists, beside the model's, misses included.

import { Fragment, useMemo } from "react";
import type { Catalog, ClaimResult, ScenarioEntry } from "../engine/generated";
import type { BuiltIn } from "../state/catalog";
import { ClaimTable, RangeKey } from "./ClaimTable";
import { type Outcome, useClaims } from "./useClaims";
import "./claims.css";

export interface ClaimsPageProps {
  catalog: Catalog;
  onOpenScenario(scenario: BuiltIn): void;
}

export default function ClaimsPage({ catalog, onOpenScenario }: ClaimsPageProps) {
  const scenarios = useMemo(() => catalog.labs.flatMap((lab) => lab.scenarios), [catalog]);
  const { outcomes, progress } = useClaims(scenarios);
  const outcomeOf = (scenario: ScenarioEntry) => outcomes[scenarios.indexOf(scenario)];
  const done = outcomes.length === scenarios.length;
  const claims = outcomes.flatMap((outcome) => ("claims" in outcome ? outcome.claims : []));
  return (
    <div className="claims">
      <div className="claims-intro">
        <h1>The model beside the published figures</h1>
        <div className="claims-tally" role="status">
          {done ? (
            <Tally claims={claims} />
          ) : (
            <label>
              Running the scenarios <progress value={progress} />
            </label>
          )}
        </div>
        <p className="muted">
          The scenarios are models shaped after the benchmarks, and each is run as this page opens. A{" "}
          <b>fitted</b> figure was used to choose the parameters, so it shows only that the model can match
          it. A <b>predicted</b> figure was not, and is the harder test.
        </p>
        <RangeKey />
      </div>
      {catalog.labs.map((lab) => (
        <Fragment key={lab.id}>
          {lab.scenarios.map(outcomeOf).some(hasFigures) && <h2 className="claims-lab">{lab.name}</h2>}
          {lab.scenarios.map((scenario) => (
            <ScenarioClaims
              key={scenario.id}
              scenario={scenario}
              outcome={outcomeOf(scenario)}
              onOpen={(id) => onOpenScenario({ id, lab: lab.id })}
            />
          ))}
        </Fragment>
      ))}
    </div>
  );
}

const hasFigures = (outcome: Outcome | undefined): outcome is Outcome =>
  outcome !== undefined && !("claims" in outcome && outcome.claims.length === 0);

function Tally({ claims }: { claims: ClaimResult[] }) {
  const held = (some: ClaimResult[]) => `${some.filter((claim) => claim.holds).length} of ${some.length}`;
  const byRole = [...new Set(claims.map((claim) => claim.role))].map(
    (role) => `${held(claims.filter((claim) => claim.role === role))} ${role}`,
  );
  return (
    <p>
      <b>{held(claims)} figures hold:</b> {byRole.join(" and ")}.
    </p>
  );
}

interface ScenarioClaimsProps {
  scenario: ScenarioEntry;
  outcome: Outcome | undefined;
  onOpen(id: string): void;
}

function ScenarioClaims({ scenario, outcome, onOpen }: ScenarioClaimsProps) {
  if (!hasFigures(outcome)) return null;
  return (
    <section className="claims-scenario" aria-label={scenario.title}>
      <header>
        <div>
          <h3>{scenario.title}</h3>
          <p className="muted">{scenario.question}</p>
        </div>
        <button type="button" className="button" onClick={() => onOpen(scenario.id)}>
          Open in the lab
        </button>
      </header>
      {"claims" in outcome ? (
        <ClaimTable claims={outcome.claims} />
      ) : (
        <p className="claims-failure" role="alert">
          Its figures could not be checked: {outcome.problem.message} {outcome.problem.hint}
        </p>
      )}
    </section>
  );
}
