// Pulling the power.

import { useState } from "react";
import type { Edit } from "../../engine/generated";
import { applyEdits, playheadForEdit } from "../../state/actions";
import { clock } from "../../state/clock";
import { asArray, asTable, valueAt } from "../../state/document";
import { type Picture, report } from "../../state/session";
import { stepIndex } from "../../state/stops";
import { Button } from "../../ui/Button";
import { Icon } from "../../ui/Icon";
import { Select } from "../../ui/Select";
import { isStepped } from "./runs";

/** By the unsaved lines that survive. */
const LOSSES = [
  { id: "none", label: "and lose all unsaved data" },
  { id: "some", label: "and lose some unsaved data, at random" },
  { id: "all", label: "and lose no unsaved data" },
];

const eventsOf = ({ scenario }: Picture) => asArray(valueAt(scenario.document, "events")).map(asTable);

/** The edits that remove the crashes from `from_s` on. */
export const dropCrashes = (picture: Picture, from_s = 0) =>
  eventsOf(picture)
    .flatMap((event, index) => (event.crash && Number(event.at_s) >= from_s ? index : []))
    .toReversed()
    .map((index): Edit => ({ kind: "set", key: `events.${index}`, value: null }));

/** For all variants. It takes the place of the crashes from `from_s` on, and plays what follows. */
function crashAt(picture: Picture, at_s: number, crash: object, from_s = at_s): void {
  const edits = dropCrashes(picture, from_s);
  edits.push({
    kind: "set",
    key: `events.${eventsOf(picture).length - edits.length}`,
    value: { at_s, crash },
  });
  clock.pause();
  applyEdits(edits, { time: at_s, playing: true }).catch(report("The power could not be pulled"));
}

/** As the only crash, in which just these lines arrive. */
export const crashAlone = (picture: Picture, step: number, lines: number[]) =>
  crashAt(picture, step, { lines }, 0);

export function PowerSwitch({ picture }: { picture: Picture }) {
  const [survivors, setSurvivors] = useState("none");
  const stepped = isStepped(picture);
  const pull = () =>
    stepped
      ? crashAt(picture, stepIndex(clock.now()), { survivors })
      : crashAt(picture, playheadForEdit(), { survivors: "some" });
  return (
    <span className="phrase essential">
      <Button look="power" onClick={pull}>
        <Icon name="power" /> Pull the power
      </Button>
      {stepped && (
        <Select label="What a crash loses" options={LOSSES} value={survivors} onChange={setSurvivors} />
      )}
    </span>
  );
}
