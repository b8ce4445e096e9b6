// Words that several of the lab's views share.
import type { AnomalyKind } from "../../engine/generated";
import type { Picture } from "../../state/session";
import { known, type Maybe } from "../../ui/format";
import { isSampled } from "./setup";

export const ANOMALIES: Record<AnomalyKind, string> = {
  type_inconsistency: "Read of the wrong type",
  dangling_reference: "Dangling reference",
  lost_update: "Lost update",
  resolution_failure: "Missed key",
  beyond_bound: "Read beyond the bound",
  stale_read: "Stale read",
};

export const LAST_QUIESCED =
  "When this socket last dropped the stale data from its cache (quiesced), in ticks of its clock. One tick is one period.";

export const NO_BOUND = "none promised";

export const NO_WRITES = "This trace does not show both reads and writes, so it cannot show what goes stale.";

/** Writes a count or an age, as a lower bound if the trace is sampled. */
export const bounded = (picture: Picture, write: (value: Maybe) => string) => (value: Maybe) =>
  isSampled(picture) && known(value) ? `≥ ${write(value)}` : write(value);
