import type { ClaimKind, ClaimResult } from "../engine/generated";

const KINDS: [ClaimKind, string][] = [
  ["fitted", "Fitted"],
  ["direction", "Directions"],
  ["number", "Numbers"],
];

export const MISSES = "Only the misses";

interface Props {
  groups: { name: string; claims: ClaimResult[] }[];
  shown: string;
  onShow(name: string): void;
}

function held(claims: ClaimResult[], kind: ClaimKind): string {
  const alike = claims.filter((claim) => claim.kind === kind);
  return alike.length > 0 ? `${alike.filter(({ holds }) => holds).length} of ${alike.length}` : "–";
}

export function Tally({ claims }: { claims: ClaimResult[] }) {
  const [fitted, directions, numbers] = KINDS.map(([kind]) => held(claims, kind));
  return (
    <p>
      The model correctly predicts <b>{numbers} numbers</b> and <b>{directions} directions</b>. It matches{" "}
      {fitted} figures that it was fitted to.
    </p>
  );
}

/** How many claims hold in each group. A group's name shows its claims below. */
export function Summary({ groups, shown, onShow }: Props) {
  const choice = (name: string) => (
    <button
      type="button"
      className="claims-choice"
      aria-pressed={name === shown}
      onClick={() => onShow(name)}
    >
      {name}
    </button>
  );
  const misses = groups.flatMap(({ claims }) => claims).filter(({ holds }) => !holds).length;
  return (
    <table className="claims-summary">
      <thead>
        <tr>
          <th scope="col">Show</th>
          {KINDS.map(([kind, head]) => (
            <th key={kind} scope="col">
              {head}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {groups.map(({ name, claims }) => (
          <tr key={name}>
            <td>{choice(name)}</td>
            {KINDS.map(([kind]) => (
              <td key={kind}>{held(claims, kind)}</td>
            ))}
          </tr>
        ))}
        <tr>
          <td>{choice(MISSES)}</td>
          <td colSpan={KINDS.length}>{misses} missed, each with its cause</td>
        </tr>
      </tbody>
    </table>
  );
}
