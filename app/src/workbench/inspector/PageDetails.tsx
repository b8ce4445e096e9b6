import { useState } from "react";
import { problemOf } from "../../engine/client";
import type { PageStory } from "../../engine/generated";
import { clock, rest, useClock } from "../../state/clock";
import { engine } from "../../state/engine";
import type { Run } from "../../state/run";
import type { Lane } from "../../state/session";
import { useTask } from "../../state/useTask";
import { plural } from "../../ui/format";
import { Glossed } from "../../ui/Term";
import { Basis } from "../Basis";
import { Steps } from "./Steps";

/** A story is a replay of the run, so it is asked for far less often than a close-up. */
const REFRESH_MS = 1200;

async function follow(
  run: Run,
  page: { region: number; cell: number },
  signal: AbortSignal,
  tell: (story: PageStory) => void,
) {
  let asked = -1;
  let furthest: { time_s: number; story: PageStory } | undefined;
  while (!signal.aborted) {
    const time_s = Math.min(clock.now(), run.result.duration_s);
    if (time_s !== asked) {
      const { story } = await engine.request(
        { kind: "explain_page", run: run.id, ...page, time_s },
        { signal },
      );
      if (!furthest || time_s > furthest.time_s) furthest = { time_s, story };
      // Going back to an early step must not erase the later ones that lead forward again.
      tell({ ...furthest.story, summary: story.summary, basis: story.basis });
    }
    asked = time_s;
    await rest(useClock.getState().playing ? REFRESH_MS : 150);
  }
}

export function PageDetails({ lane, region, cell }: { lane: Lane; region: number; cell: number }) {
  const [story, setStory] = useState<PageStory | string | null>(null);
  useTask(`${lane.run.id} ${region} ${cell}`, (signal) =>
    follow(lane.run, { region, cell }, signal, setStory).catch(
      (error) => signal.aborted || setStory(problemOf(error).message),
    ),
  );
  if (story === null || typeof story === "string")
    return <p className="muted">{story ?? "Replaying its history…"}</p>;
  return (
    <>
      <p className="muted small">
        {story.title} · <Basis basis={story.basis} />
      </p>
      <p>
        <Glossed text={story.summary} />
      </p>
      <Steps events={story.steps} />
      {story.steps_left_out > 0 && (
        <p className="muted small">Not shown: {plural(story.steps_left_out, "step")} after the first.</p>
      )}
    </>
  );
}
