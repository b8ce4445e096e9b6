// Every published figure that a built-in scenario lists, beside the model's, misses included.

import { Fragment, useMemo, useRef, useState } from "react";
import type { Catalog } from "../engine/generated";
import { openText } from "../state/actions";
import { Button } from "../ui/Button";
import { Agreement } from "./Agreement";
import { ClaimTable, RangeKey } from "./ClaimTable";
import { type Listed, MEASURED } from "./measured";
import { MISSES, Summary, Tally } from "./Summary";
import { type Outcome, useClaims } from "./useClaims";
import "./claims.css";

const SERVERS = "Real servers";

export default function ClaimsPage({ catalog }: { catalog: Catalog }) {
  const groups = useMemo(() => [{ name: SERVERS, scenarios: MEASURED }, ...catalog.labs], [catalog]);
  const scenarios = useMemo(() => groups.flatMap((group): Listed[] => group.scenarios), [groups]);
  const { outcomes, progress } = useClaims(scenarios);
  const [shown, setShown] = useState(SERVERS);
  const list = useRef<HTMLDivElement>(null);
  const outcomeOf = (scenario: Listed) => outcomes[scenarios.indexOf(scenario)];
  const claimsOf = (scenario: Listed) => {
    const outcome = outcomeOf(scenario);
    return outcome && "claims" in outcome ? outcome.claims : [];
  };
  const shownOf = (scenario: Listed): Outcome | undefined => {
    const outcome = outcomeOf(scenario);
    if (!outcome || "problem" in outcome) return outcome;
    const claims = outcome.claims.filter(({ holds }) => shown !== MISSES || !holds);
    return claims.length > 0 ? { claims } : undefined;
  };
  const show = (name: string) => {
    setShown(name);
    list.current?.scrollIntoView({ block: "start", behavior: "smooth" });
  };
  const done = outcomes.length === scenarios.length;
  return (
    <div className="claims">
      <div className="claims-intro">
        <h1>How well the model matches published figures</h1>
        <div className="claims-tally" role="status">
          {done ? (
            <Tally claims={scenarios.flatMap(claimsOf)} />
          ) : (
            <label>
              Running the scenarios <progress value={progress} />
            </label>
          )}
        </div>
      </div>
      <div className="claims-overview">
        <div>
          <Summary
            groups={groups.map(({ name, scenarios }) => ({ name, claims: scenarios.flatMap(claimsOf) }))}
            shown={shown}
            onShow={show}
          />
          <p className="muted">
            Each cell counts the figures that the model gets within their accepted range. A <b>fitted</b>{" "}
            figure was used to choose the model’s parameters, so matching it proves little. The others are
            predictions. A <b>direction</b> says which is larger or faster. A <b>number</b> must come near the
            published one, and is the hardest test.
          </p>
        </div>
        <Agreement
          runs={MEASURED.flatMap((own) => claimsOf(own).map((claim) => ({ title: own.title, claim })))}
        />
      </div>
      <div className="claims-list" ref={list}>
        <RangeKey />
        {groups
          .filter(({ name }) => [name, MISSES].includes(shown))
          .map(({ name, scenarios }) => (
            <Fragment key={name}>
              {scenarios.some(shownOf) && <h2 className="claims-lab">{name}</h2>}
              {scenarios.map((scenario) => (
                <ScenarioClaims key={scenario.title} scenario={scenario} outcome={shownOf(scenario)} />
              ))}
            </Fragment>
          ))}
        {!done && <p className="muted">More figures appear as their scenarios finish.</p>}
      </div>
    </div>
  );
}

function ScenarioClaims({ scenario, outcome }: { scenario: Listed; outcome: Outcome | undefined }) {
  if (!outcome) return null;
  return (
    <section className="claims-scenario" aria-label={scenario.title}>
      <header>
        <div>
          <h3>{scenario.title}</h3>
          <p className="muted">{scenario.question}</p>
        </div>
        <Button onClick={() => openText(scenario.text)}>Open in the lab</Button>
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
