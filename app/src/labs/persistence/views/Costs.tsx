// Where an engine's time, stores and space have gone so far.
import { max, sum } from "d3";
import { TableBehind } from "../../../charts/TableBehind";
import { Legend } from "../../../stage/Key";
import { useCloseUp } from "../../../state/closeUps";
import { bytes, capitalised, type Maybe, percent, shortCount } from "../../../ui/format";
import type { PaneViewProps } from "../../../workbench/lab";
import { ScrollingBody, Sheet } from "../../../workbench/sheet/Sheet";
import { DUTIES, KINDS, ownAreas } from "../runs";

interface Split {
  title: string;
  /** What a full bar stands for. */
  whole: number;
  write: (value: Maybe) => string;
  parts: { name: string; look: string; value: number }[];
}

const LOOKS = ["data", "log", "index", "other"];

export function Costs({ picture, lane: { run } }: PaneViewProps) {
  const detail = useCloseUp(run);
  const now = (key: string) => run.metric(key)(run.frameAt(detail?.asked ?? 0)) || 0;
  const most = (key: string) => max(picture.lanes, (lane) => lane.run.result.metrics[key]) || 1;
  const areas = ownAreas(detail?.persistence);
  const byKind = (value: (kind: string) => number) =>
    KINDS.map((kind) => ({ name: capitalised(kind), look: kind, value: value(kind) }));
  const splits: Split[] = [
    {
      title: "Time",
      whole: 100,
      write: percent,
      parts: DUTIES.map(([key, name], i) => ({ name, look: LOOKS[i] ?? "", value: now(key) })),
    },
    {
      title: "Lines stored to the device",
      whole: most("nvm_stores"),
      write: shortCount,
      parts: byKind((kind) => now(`${kind}_stores`)),
    },
    {
      title: "Space used",
      whole: most("footprint_bytes"),
      write: bytes,
      parts: byKind((kind) => sum(areas, (area) => (area.traffic === kind ? area.bytes : 0))),
    },
  ];
  const table = () => [
    {
      title: "Costs so far",
      head: ["Of", "Part", "Amount"],
      rows: splits.flatMap(({ title, parts }) => parts.map(({ name, value }) => [title, name, value])),
    },
  ];
  const bars = splits.map(({ title, whole, write, parts }) => (
    <div key={title}>
      <strong>{title}</strong>
      <div className="device-split">
        {parts.map(({ name, look, value }) => (
          <i key={name} className={`of-${look}`} style={{ width: `${(100 * value) / whole}%` }} />
        ))}
      </div>
      <Legend
        items={parts.map(({ name, look, value }) => ({ name, look: `of-${look}`, amount: write(value) }))}
      />
    </div>
  ));
  return (
    <Sheet>
      <TableBehind make={table} />
      <ScrollingBody>
        <div className="device-costs">{bars}</div>
      </ScrollingBody>
    </Sheet>
  );
}

export const CostsKey = () => (
  <>
    <p>All three bars cover the run so far. The panes use the same scales.</p>
    <p>
      “Logging” is the time for logs, checkpoints and commits, and for recovering. “Other” includes
      compaction.
    </p>
  </>
);
