import type { ClaimResult } from "../engine/generated";
import { Term } from "../ui/Term";
import { describeRange, figure, layOut, withUnit } from "./range";

export function ClaimTable({ claims }: { claims: ClaimResult[] }) {
  return (
    <table className="claims-table">
      <thead>
        <tr>
          <th scope="col">Figure</th>
          <th scope="col">Published</th>
          <th scope="col">Model</th>
          <th scope="col">
            <Term meaning="The model’s figure counts as a match if it is within this range.">
              Accepted range
            </Term>
          </th>
          <th scope="col">Result</th>
        </tr>
      </thead>
      <tbody>
        {claims.map((claim, at) => (
          <ClaimRow key={claim.id} claim={claim} above={claims[at - 1]} />
        ))}
      </tbody>
    </table>
  );
}

function ClaimRow({ claim, above }: { claim: ClaimResult; above: ClaimResult | undefined }) {
  const { text, source, unit, published, model, role, holds, explanation } = claim;
  return (
    <tr className={holds ? "held" : "missed"}>
      <th scope="row">
        {text}
        <span className="claims-source">{source}</span>
        {explanation && (
          <p className="claims-explanation">
            {explanation === above?.explanation ? "The cause is the same as in the row above." : explanation}
          </p>
        )}
      </th>
      <td data-label="Published">
        {published === null ? (
          <span className="muted">
            <Term meaning="The source says which is larger or faster, but gives no number.">no number</Term>
          </span>
        ) : (
          withUnit(figure(published, published), unit)
        )}
      </td>
      <td data-label="Model">
        <b>{model === null ? "unknown" : withUnit(figure(model, published), unit)}</b>
      </td>
      <td>
        <RangeGraphic claim={claim} />
        <span className="claims-source">{describeRange(claim)}</span>
      </td>
      <td>
        <b className="claims-result">{holds ? "In range" : "Missed"}</b>
        <span className="claims-source">{role}</span>
      </td>
    </tr>
  );
}

function RangeGraphic({ claim }: { claim: ClaimResult }) {
  const { published, model, low, high } = layOut(claim);
  return (
    <svg className="claims-range" aria-hidden="true">
      <line className="axis" x2="100%" y1="50%" y2="50%" />
      <rect className="accepted" x={`${low}%`} width={`${high - low}%`} y="22%" height="56%" rx="2" />
      {published !== null && (
        <line className="published" x1={`${published}%`} x2={`${published}%`} y2="100%" />
      )}
      {model !== null && <circle className="model" cx={`${model}%`} cy="50%" r="0.33em" />}
    </svg>
  );
}

export function RangeKey() {
  return (
    <ul className="claims-key">
      <li>
        <svg className="claims-range" aria-hidden="true">
          <line className="published" x1="50%" x2="50%" y2="100%" />
        </svg>
        published
      </li>
      <li>
        <svg className="claims-range" aria-hidden="true">
          <circle className="model" cx="50%" cy="50%" r="0.33em" />
        </svg>
        model
      </li>
      <li>
        <svg className="claims-range" aria-hidden="true">
          <rect className="accepted" width="100%" y="22%" height="56%" rx="2" />
        </svg>
        accepted range
      </li>
    </ul>
  );
}
