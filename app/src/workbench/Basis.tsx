import type { Basis as Kind } from "../engine/generated";

const MEANINGS: Record<Kind, string> = {
  measured: "Read from the recording",
  inferred: "Worked out from what the input does say",
  modelled: "Computed by the model, not measured",
  unknown: "The input cannot tell",
};

export function Basis({ basis }: { basis: Kind }) {
  return (
    <span className="basis" title={MEANINGS[basis]}>
      {basis}
    </span>
  );
}
