import { edit, playheadForEdit } from "../../state/actions";
import type { Lane } from "../../state/session";

/** At the playhead. `node` is an id. */
export const moveThread = ({ index }: Lane, thread: number, node: number) =>
  edit({
    kind: "add_event",
    variant: index,
    action: { move_thread: { thread, node } },
    at_s: playheadForEdit(),
  });
