import { Explained } from "../../ui/Term";

export type Fact = [name: string, value: string, meaning?: string];

export function Facts({ facts }: { facts: Fact[] }) {
  return (
    <dl className="facts">
      {facts.map(([name, value, meaning]) => (
        <div key={name} className="spread">
          <dt className="muted">
            <Explained text={name} meaning={meaning} />
          </dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
