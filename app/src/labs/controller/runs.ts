// The lab's own parts of a run and of a close-up.
import type { ControllerMoment } from "../../engine/generated";
import { useCloseUp } from "../../state/closeUps";
import { valueAt } from "../../state/document";
import { ownPart, type Run } from "../../state/run";
import type { Lane, Picture } from "../../state/session";
import { known, type Maybe, UNKNOWN } from "../../ui/format";

export const resultOf = (run: Run) => ownPart(run.result.controller);

export const useMoment = (lane: Lane): ControllerMoment | undefined => useCloseUp(lane.run)?.controller;

/** Typed requests are followed clock by clock. */
export const isTyped = ({ lanes }: Picture) => lanes.every(({ run }) => resultOf(run).is_typed);

/** Only programs can be run alone, so only they have slowdowns. */
export const hasPrograms = ({ lanes }: Picture) =>
  lanes.some(({ run }) => resultOf(run).slowdowns.length > 0);

/** A node's sources ask at a set pace, so their waits tell more than their slowdowns. */
export const isOfNode = (picture: Picture) =>
  hasPrograms(picture) && valueAt(picture.scenario.document, "workload.kind") === "node";

export const times = (factor: Maybe) =>
  known(factor) ? `${factor.toFixed(factor < 100 ? 1 : 0)}×` : UNKNOWN;
