// Every published figure that a built-in scenario lists, beside the model's, misses included.

import type { Catalog, ClaimResult, ScenarioEntry } from "../engine/generated";
import { ClaimTable, RangeKey } from "./ClaimTable";
import { type Outcome, useClaims } from "./useClaims";
import "./claims.css";

export interface ClaimsPageProps {
  catalog: Catalog;
  onOpenScenario(id: string): void;
}

export default function ClaimsPage({ catalog, onOpenScenario }: ClaimsPageProps) {
  const { outcomes, progress } = useClaims(catalog.scenarios);
  const done = outcomes.length === catalog.scenarios.length;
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
      {catalog.scenarios.map((scenario, index) => (
        <ScenarioClaims
          key={scenario.id}
          scenario={scenario}
          outcome={outcomes[index]}
          onOpen={onOpenScenario}
        />
      ))}
    </div>
  );
}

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
  if (!outcome || ("claims" in outcome && outcome.claims.length === 0)) return null;
  return (
    <section className="claims-scenario" aria-label={scenario.title}>
      <header>
        <div>
          <h2>{scenario.title}</h2>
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
