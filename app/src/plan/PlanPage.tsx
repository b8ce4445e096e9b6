// Plans a deployment: the form, the verdict, the ranked options, and one of them in full.
import { useEffect, useMemo } from "react";
import type { Plan } from "../engine/generated";
import { setForm, useForms } from "../state/forms";
import { Button } from "../ui/Button";
import { Prose } from "../ui/Command";
import { Paragraph } from "../ui/Paragraph";
import { useIntake } from "../workbench/FileInput";
import { Detail } from "./Detail";
import { readSheet, type Sheet } from "./form";
import { Options } from "./Options";
import { PlanFields } from "./PlanFields";
import { takeIfHost, usePlan } from "./usePlan";
import "./plan.css";

function Result({ plan, sheet }: { plan: Plan; sheet: Sheet }) {
  const chosen = plan.options.find(({ id }) => id === sheet.option) ?? plan.options[0];
  return (
    <>
      <header>
        <h1>{plan.title}</h1>
        <Paragraph text={plan.text} />
      </header>
      <div className="plan-columns">
        <Options plan={plan} sheet={sheet} chosen={chosen} />
        {chosen && <Detail key={chosen.id} plan={plan} sheet={sheet} option={chosen} />}
        <section className="plan-notes" aria-label="Assumptions">
          <h2>Assumptions</h2>
          <ul>
            <li>{plan.host}.</li>
            {plan.notes.map((note) => (
              <li key={note}>
                <Prose glossed text={note} />
              </li>
            ))}
          </ul>
        </section>
      </div>
    </>
  );
}

function Planner({ sheet }: { sheet: Sheet }) {
  const { plan, problem, isCurrent } = usePlan(sheet);
  useEffect(() => {
    useIntake.setState({ take: (files) => takeIfHost(sheet, files) });
    return () => useIntake.setState({ take: null });
  }, [sheet]);
  return (
    <div className="plan">
      <PlanFields sheet={sheet} problem={problem} isAssumed={plan?.bandwidth_origin === "assumed"} />
      {/* A plan for other figures must not be copied from. */}
      <div className="plan-result" aria-busy={!isCurrent} inert={problem !== undefined}>
        {plan ? (
          <Result plan={plan} sheet={sheet} />
        ) : (
          <header>
            <h1>Plan a deployment</h1>
            <p>Describe a host and a workload, and see which placement is fastest and how to start it.</p>
          </header>
        )}
      </div>
    </div>
  );
}

export default function PlanPage() {
  const text = useForms((forms) => forms.plan);
  const sheet = useMemo(() => readSheet(text), [text]);
  return (
    <main className="page">
      {sheet ? (
        <Planner sheet={sheet} />
      ) : (
        <div className="empty" role="alert">
          <h1>This plan cannot be read</h1>
          <p>Its link is damaged, or comes from a newer numalab.</p>
          <Button onClick={() => setForm("plan", "")}>Start a new plan</Button>
        </div>
      )}
    </main>
  );
}
