// The safeguards of a pane's engine, and the search for a crash that loses data.
import type { CrashSearch } from "../../../engine/generated";
import { useStudy } from "../../../state/studies";
import { useView } from "../../../state/view";
import { Button } from "../../../ui/Button";
import { capitalised, count, plural } from "../../../ui/format";
import type { PaneProps, PaneViewProps } from "../../../workbench/lab";
import { ScrollingBody, Sheet } from "../../../workbench/sheet/Sheet";
import { crashAlone } from "../power";
import { Safeguards } from "../Safeguards";

function Finding({
  picture,
  search: { steps, crashes, exhaustive, found },
}: Pick<PaneProps, "picture"> & { search: CrashSearch }) {
  if (!found) {
    return (
      <p>
        <strong className="better">No crash loses data.</strong> The search tried {count(crashes)} crashes
        over {plural(steps, "step")}
        {exhaustive
          ? ". That is every crash that can happen before a recovery."
          : ". Where more than eight lines were unsaved, it tried only some combinations."}
      </p>
    );
  }
  const play = () => {
    useView.setState({ view: "structures" });
    crashAlone(picture, found.step, found.lines);
  };
  return (
    <>
      <p>
        <strong className="worse">A crash after step {found.step} loses data,</strong> if{" "}
        {count(found.lines.length)} of the {plural(found.lines.length + found.lost_lines, "unsaved line")}{" "}
        reached the device. {found.text}
      </p>
      <p className="muted">
        Step {found.step}: {found.step_text}.
      </p>
      <Button onClick={play}>Play this crash</Button>
    </>
  );
}

export function FindCrash({ picture, lane }: PaneViewProps) {
  const { study, busy, progress, problem, retry } = useStudy("find_crash", picture, lane);

  return (
    <Sheet>
      <p className="caption">
        Switch a flush or a fence off, and the search looks for the crash that exposes it.
      </p>
      <ScrollingBody>
        <div className="device-search">
          <Safeguards picture={picture} lane={lane} />
          <div aria-live="polite">
            {busy && <progress aria-label="Searching" value={progress} />}
            {problem && (
              <p>
                {capitalised(problem)} <Button onClick={retry}>Try again</Button>
              </p>
            )}
            {!busy && !problem && study && <Finding picture={picture} search={study} />}
          </div>
        </div>
      </ScrollingBody>
    </Sheet>
  );
}

export const FindCrashKey = () => (
  <>
    <p>
      After each step, the search pulls the power, once for each combination of unsaved cache lines that could
      survive. It then recovers, and checks each tuple.
    </p>
    <p>Some switches do no harm: the statements may not use them, or a later fence may cover for them.</p>
  </>
);
