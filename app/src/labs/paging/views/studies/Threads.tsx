// Throughput over the number of threads.
import { LineChart } from "../../../../charts/LineChart";
import { edit } from "../../../../state/actions";
import { reaching } from "../../../../state/reaching";
import { number, plural } from "../../../../ui/format";
import type { PaneViewProps } from "../../../../workbench/lab";
import { StudySheet } from "../../../../workbench/sheet/StudySheet";
import { setupAt } from "../../setup";

export function Threads(pane: PaneViewProps) {
  const { picture, lane } = pane;
  return (
    <StudySheet {...pane} kind="threads" title="How does throughput grow with threads?">
      {({ curves, here, cores }, room, all) => (
        <LineChart
          lines={curves}
          own={setupAt(lane, 0).level}
          scaleTo={all.flatMap((study) => study.curves)}
          x={{ name: "Threads", tick: number, value: (threads) => plural(threads, "thread") }}
          y={{ name: "Gbit/s", tick: (rate) => number(rate).replace(/(\.\d)0$/, "$1"), value: number }}
          here={here}
          landmark={{ at: cores, label: plural(cores, "core"), neutral: true }}
          pick={{
            label: "Threads",
            act: (threads) => edit(reaching(picture.scenario, lane.index, "client.threads", threads)),
          }}
          keyBeside={room.width > 2.5 * room.height}
        />
      )}
    </StudySheet>
  );
}

export function ThreadsKey() {
  return (
    <>
      <p>
        Pages moved a second, in Gbit/s. The thick curve is this pane’s RAID level. The vertical line marks
        its number of threads. Beyond the dashed line, threads share cores.
      </p>
      <p>Point, or use the arrow keys, to read other counts. Click, drag or press Enter to run with one.</p>
    </>
  );
}
