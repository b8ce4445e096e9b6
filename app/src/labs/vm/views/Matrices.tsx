// The class and benefit matrices as they stand at the playhead. A change applies to this pane's variant.
import { type ReactNode, useState } from "react";
import type { VmClass, VmCloseUp } from "../../../engine/generated";
import { changeTime, setInVariant } from "../../../state/actions";
import { useCloseUp } from "../../../state/closeUps";
import { Button } from "../../../ui/Button";
import { type DataColumn, DataTable } from "../../../ui/DataTable";
import { capitalised } from "../../../ui/format";
import type { PaneViewProps } from "../../../workbench/lab";
import { Changes, usePolicy } from "../../../workbench/PolicyMenu";
import { ScrollingBody, Sheet, Unavailable } from "../../../workbench/sheet/Sheet";
import { ClassMark } from "../marks";
import { CLASSES } from "../vms";

const LEVELS = ["node", "socket", "server"];

interface Props {
  now: VmCloseUp;
  set: (key: string, value: boolean | number) => void;
}

/** A row for each class. */
function Matrix<Name extends string>({
  caption,
  names,
  cell,
}: {
  caption: string;
  names: Name[];
  cell: (kind: VmClass, name: Name, row: number, column: number) => ReactNode;
}) {
  const columns = names.map(
    (name, column): DataColumn<VmClass> => ({
      head: capitalised(name),
      cell: (kind, row) => cell(kind, name, row, column),
    }),
  );
  return (
    <DataTable
      caption={caption}
      rows={CLASSES}
      columns={[
        {
          cell: (kind) => (
            <>
              <ClassMark kind={kind} /> {capitalised(kind)}
            </>
          ),
        },
        ...columns,
      ]}
    />
  );
}

function ClassMatrix({ now, set }: Props) {
  const cell = (kind: VmClass, other: VmClass, row: number, column: number) => {
    const allowed = now.classes[row]?.[column] ?? false;
    const key = (row < column ? [kind, other] : [other, kind]).join("_");
    return (
      <Button
        role="switch"
        aria-checked={allowed}
        aria-label={`${capitalised(kind)} with ${capitalised(other)}`}
        onClick={() => set(`classes.${key}`, !allowed)}
      >
        {allowed ? "yes" : "no"}
      </Button>
    );
  };
  return <Matrix caption="May they share a node?" names={CLASSES} cell={cell} />;
}

function Score({
  label,
  value,
  onCommit,
}: {
  label: string;
  value: number;
  onCommit: (score: number) => void;
}) {
  const [draft, setDraft] = useState<string>();
  const valid = draft === undefined || (Number(draft) >= 1 && Number(draft) <= 10);
  const commit = () => {
    if (draft !== undefined && valid && Number(draft) !== value) onCommit(Number(draft));
    setDraft(undefined);
  };
  return (
    <input
      className="field"
      inputMode="decimal"
      aria-label={label}
      aria-invalid={!valid}
      title="From 1 to 10"
      value={draft ?? value}
      onChange={({ target }) => setDraft(target.value)}
      onBlur={commit}
      onKeyDown={({ key }) => key === "Enter" && valid && commit()}
    />
  );
}

function BenefitMatrix({ now, set }: Props) {
  const cell = (kind: VmClass, level: string, row: number, column: number) => {
    const [given = 1, learned = 1] = [now.benefit_set, now.benefit].map((scores) => scores[row]?.[column]);
    return (
      <>
        <Score
          label={`${capitalised(kind)}, own ${level}`}
          value={given}
          onCommit={(score) => set(`benefit.${kind}_${level}`, score)}
        />
        <span className="vm-learned">{learned !== given && `now ${learned.toFixed(1)}`}</span>
      </>
    );
  };
  return <Matrix caption="Benefit of having its own…" names={LEVELS} cell={cell} />;
}

export function Matrices({ lane }: PaneViewProps) {
  const now = useCloseUp(lane.run)?.vm;
  const { period } = usePolicy(lane, true);
  const set: Props["set"] = (key, value) => setInVariant(lane, key, value, changeTime());
  if (!now || !("least_benefit" in period.parameters))
    return (
      <Unavailable>{period.label} ignores the classes of VMs, so it has no rules to change.</Unavailable>
    );
  return (
    <Sheet>
      <ScrollingBody>
        <div className="vm-matrices">
          <Changes lane={lane}>
            <ClassMatrix now={now} set={set} />
            <BenefitMatrix now={now} set={set} />
          </Changes>
        </div>
      </ScrollingBody>
    </Sheet>
  );
}

export const MatricesKey = () => (
  <>
    <p>
      The first table, the class matrix, says which classes of VM may share a node and its cache. A Sheep
      needs little cache, a Rabbit depends on it, and a Devil floods it.
    </p>
    <p>
      The second, the benefit matrix, scores from 1 to 10 how much a slow VM would gain from a place of its
      own. “Now” is what the mapper has learned.
    </p>
  </>
);
