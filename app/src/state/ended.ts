// A run that is over at the playhead has no future left to change.
import { useClock } from "./clock";
import type { Lane } from "./session";

export const TOO_LATE = "This run has already ended";

export const useEnded = ({ run }: Lane) => useClock(({ time }) => time >= run.result.duration_s);
