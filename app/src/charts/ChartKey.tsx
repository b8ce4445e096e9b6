import { type Curve, lastKnown } from "./curves";

/** Names the marks that the chart shows, and the variants that it cannot draw. */
export function ChartKey({ curves, decision = "policy decision" }: { curves: Curve[]; decision?: string }) {
  const names = { policy: decision, scenario: "change", workload: "new phase" };
  const missing = curves.filter((curve) => !curve.ghost && !lastKnown(curve));
  const marks = Object.entries(names).filter(([kind]) =>
    curves.some((curve) => lastKnown(curve) && curve.events.some(({ source }) => source === kind)),
  );
  return (
    <p className="chart-key">
      {missing.map(({ key, label }) => (
        <strong key={key}>{label}</strong>
      ))}
      {marks.map(([kind, name]) => (
        <span key={kind}>
          <span className={`mark ${kind}`} /> {name}
        </span>
      ))}
    </p>
  );
}
