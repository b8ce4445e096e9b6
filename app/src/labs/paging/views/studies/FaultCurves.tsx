// Faults over local memory, a curve for each policy.
import { extent } from "d3";
import { LineChart } from "../../../../charts/LineChart";
import { wantsLog } from "../../../../charts/scales";
import type { Curve } from "../../../../engine/generated";
import { edit } from "../../../../state/actions";
import { reaching } from "../../../../state/reaching";
import { periodAt } from "../../../../state/session";
import { count, percent, plural, shortCount } from "../../../../ui/format";
import type { PaneViewProps } from "../../../../workbench/lab";
import { StudySheet } from "../../../../workbench/sheet/StudySheet";
import { MEMORY_KEYS } from "../../setup";

function isLog(curves: Curve[]): boolean {
  const [low = 0, high = 0] = extent(curves.flatMap(({ points }) => points.map(([, faults]) => faults)));
  return wantsLog(low, high);
}

export function FaultCurves(pane: PaneViewProps) {
  const { picture, lane } = pane;
  return (
    <StudySheet {...pane} kind="fault_curves" title="How do faults fall with more local memory?">
      {({ curves, here, pages }, room, all) => (
        <LineChart
          lines={curves}
          own={periodAt(lane.variant, 0).id}
          scaleTo={all.flatMap((study) => (study.pages === pages ? study.curves : []))}
          x={{
            name: "Frames",
            tick: shortCount,
            value: (frames) => `${plural(frames, "frame")}, ${percent((100 * frames) / pages)}`,
          }}
          y={{
            name: isLog(curves) ? "Faults, on a log scale" : "Faults",
            tick: shortCount,
            value: count,
            logarithmic: isLog(curves),
          }}
          here={here}
          pick={{
            label: "Local memory",
            act: (frames) =>
              edit(reaching(picture.scenario, lane.index, "client.frames", frames, MEMORY_KEYS)),
          }}
          keyBeside={room.width > 1.3 * room.height}
        />
      )}
    </StudySheet>
  );
}

export function FaultCurvesKey() {
  return (
    <>
      <p>
        Each curve is one policy’s faults over the whole run. The thick curve is this pane’s policy. The
        vertical line marks this pane’s local memory.
      </p>
      <p>Point, or use the arrow keys, to read other sizes. Click, drag or press Enter to run with one.</p>
    </>
  );
}
