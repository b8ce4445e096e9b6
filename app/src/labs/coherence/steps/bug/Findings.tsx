import type { Picture } from "../../../../state/session";
import { Button } from "../../../../ui/Button";
import { ANOMALIES } from "../../wording";
import { orderOf } from "../order";
import { coverage, play, useSearches } from "./searches";

/** While an order from a search is on stage: what each pane's search found, one click away. */
export function Findings({ picture }: { picture: Picture }) {
  const searchOf = useSearches(picture);
  const order = orderOf(picture);
  if (!picture.lanes.some((lane) => searchOf(lane)?.failures.some(({ steps }) => steps === order)))
    return null;
  return (
    <ul className="findings" aria-label="What the search found">
      {picture.lanes.map((lane) => {
        const search = searchOf(lane);
        if (!search) return null;
        return (
          <li key={lane.index} className="chips">
            <strong>{lane.variant.label}:</strong> {search.failures.length === 0 && coverage(search)}
            {search.failures.map((failure) => (
              <Button
                key={failure.kind}
                aria-pressed={failure.steps === order}
                onClick={() => play(lane, failure)}
              >
                {ANOMALIES[failure.kind]}
              </Button>
            ))}
          </li>
        );
      })}
    </ul>
  );
}
