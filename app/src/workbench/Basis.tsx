import type { Basis as Kind } from "../engine/generated";
import { Prose } from "../ui/Command";
import { Term } from "../ui/Term";

const MEANINGS: Record<Kind, string> = {
  measured: "Read from a recording or from the running system.",
  inferred: "Not in the input itself, but worked out from what is there.",
  modelled: "Computed by numalab’s model of the machine. It was not measured on real hardware.",
  unknown: "The input does not hold enough to tell.",
};

export function Basis({ basis }: { basis: Kind }) {
  return (
    <span className="basis">
      <Term meaning={MEANINGS[basis]}>{basis}</Term>
    </span>
  );
}

export const BasisTag = ({ basis }: { basis: Kind }) => (
  <span className="tag">
    <Basis basis={basis} />
  </span>
);

/** The engine's words, with how they are known. */
export const Statement = ({ text, basis }: { text: string; basis: Kind }) => (
  <p>
    <Prose glossed text={text} /> <BasisTag basis={basis} />
  </p>
);
