// The lab's own part of a close-up.
import type { Detail } from "../../state/closeUps";
import { ownPart } from "../../state/run";

export const regionsOf = (detail: Detail) => ownPart(detail.placement).regions;

/** Requests a second. Row: the node that asks. Column: the node that holds the page. */
export const matrixOf = (detail: Detail) => detail.read(ownPart(detail.placement).matrix);
