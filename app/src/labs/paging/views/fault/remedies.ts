// Why there is no fault or repair to show, and the click that brings one.
import { range } from "d3";
import type { Edit } from "../../../../engine/generated";
import { applyEdits } from "../../../../state/actions";
import { clock } from "../../../../state/clock";
import type { Run } from "../../../../state/run";
import { type Lane, type Picture, report, useSession } from "../../../../state/session";
import type { Remedy } from "../../../../workbench/sheet/Sheet";
import { serverCount, serverNode, setupAt } from "../../setup";

const FEWEST_FOR_PARITY = 3;
/** The place of `failed` in `ServerState`. Only `rebuilding` follows it. */
const FAILED = 2;

export interface Absence {
  reason: string;
  remedy?: Remedy;
}

/** A time by which the count has left zero. */
function firstTime(run: Run, metric: "faults" | "repairs"): number | undefined {
  const story = run.result.paging?.faults.find(({ repair }) => metric === "faults" || repair);
  if (story) return story.start_s;
  const { count, frame_s } = run.result.frames;
  const series = run.metric(metric);
  const frame = range(count).find((each) => series(each) > 0);
  return frame === undefined ? undefined : (frame + 1) * frame_s;
}

export function noFault({ run }: Lane): Absence {
  const time = firstTime(run, "faults");
  if (time === undefined) return { reason: "This run has no page faults." };
  return {
    reason: "No fault yet.",
    remedy: { label: "Go to the first fault", act: () => clock.visit(time) },
  };
}

async function showRepairAfter(edits: Edit[], variant: number): Promise<void> {
  await applyEdits(edits);
  const stop = useSession.subscribe(({ picture }, before) => {
    if (picture === before.picture) return;
    stop();
    const run = picture?.lanes.find(({ index }) => index === variant)?.run;
    const time = run && firstTime(run, "repairs");
    // The clock learns the new run's length just after the picture arrives.
    if (time !== undefined) queueMicrotask(() => clock.visit(time));
  });
}

export function noRepair(picture: Picture, lane: Lane): Absence {
  const { run, index: variant } = lane;
  const time = firstTime(run, "repairs");
  if (time !== undefined)
    return {
      reason: "No repair yet.",
      remedy: { label: "Go to the first repair", act: () => clock.visit(time) },
    };

  const { level } = setupAt(lane, 0);
  const hasParity = level === "raid4" || level === "raid5";
  const servers = serverCount(picture.scenario.diagram);
  const failed = range(servers).some((server) => run.peak(run.node(serverNode(server), "state")) >= FAILED);
  const edits: Edit[] = [];
  if (servers < FEWEST_FOR_PARITY) edits.push({ kind: "set", key: "rack.servers", value: FEWEST_FOR_PARITY });
  if (!hasParity) edits.push({ kind: "set_variant", variant, key: "raid.level", value: "raid5", at_s: null });
  // A second failure would lose pages, so failures that led to no repair make way for this one.
  if (hasParity && failed) edits.push({ kind: "clear_changes", variant });
  if (hasParity || !failed) edits.push({ kind: "add_event", variant, action: { fail_server: 0 }, at_s: 0 });
  const act = () => void showRepairAfter(edits, variant).catch(report("That change could not be made"));

  if (!hasParity) {
    const label = `Use RAID 5${servers < FEWEST_FOR_PARITY ? " on three servers" : ""}${failed ? "" : " and fail server 0"}`;
    return { reason: "A repair needs parity, which only RAID 4 and 5 keep.", remedy: { label, act } };
  }
  return failed
    ? {
        reason: "No fault in this run has a stripe to repair.",
        remedy: { label: "Fail only server 0, from the start", act },
      }
    : {
        reason: "No server fails in this run, so nothing needs repair.",
        remedy: { label: "Fail server 0", act },
      };
}
