import { useSamplesOf } from "../../state/catalog";
import { openSample } from "../../state/opening";
import type { Picture } from "../../state/session";
import { Button } from "../../ui/Button";

export function Samples({ picture: { scenario } }: { picture: Picture }) {
  const samples = useSamplesOf(scenario.lab);
  if (samples.length === 0) return null;
  return (
    <section>
      <h2>Real recordings</h2>
      <div className="chips">
        {samples.map((sample) => (
          <Button
            key={sample.file}
            aria-pressed={sample.file === scenario.trace?.name}
            title={sample.summary}
            onClick={() => openSample(sample)}
          >
            {sample.title}
          </Button>
        ))}
      </div>
    </section>
  );
}
