// The class and benefit matrices as they stand at the playhead. A change applies to this pane's variant.
import { useState } from "react";
import type { VmClass, VmCloseUp } from "../../../engine/generated";
import { changeTime, edit } from "../../../state/actions";
import { useCloseUp } from "../../../state/closeUps";
import { capitalised } from "../../../ui/format";
import type { PaneViewProps } from "../../../workbench/lab";
import { Changes, usePolicy } from "../../../workbench/PolicyMenu";
import { Body, Scroll, Sheet, Unavailable } from "../../../workbench/sheet/Sheet";
import { ClassMark } from "../marks";
import { CLASSES } from "../vms";

const LEVELS = ["node", "socket", "server"];

interface Props {
  now: VmCloseUp;
  set: (key: string, value: boolean | number) => void;
}

const RowHead = ({ kind }: { kind: VmClass }) => (
  <th scope="row">
    <ClassMark kind={kind} /> {capitalised(kind)}
  </th>
);

function Head({ names }: { names: string[] }) {
  return (
    <thead>
      <tr>
        <td />
        {names.map((name) => (
          <th key={name} scope="col">
            {capitalised(name)}
          </th>
        ))}
      </tr>
    </thead>
  );
}

function ClassMatrix({ now, set }: Props) {
  return (
    <table>
      <caption>May they share a node?</caption>
      <Head names={CLASSES} />
      <tbody>
        {CLASSES.map((kind, row) => (
          <tr key={kind}>
            <RowHead kind={kind} />
            {CLASSES.map((other, column) => {
              const allowed = now.classes[row]?.[column] ?? false;
              const key = (row < column ? [kind, other] : [other, kind]).join("_");
              return (
                <td key={other}>
                  <button
                    type="button"
                    className="button"
                    role="switch"
                    aria-checked={allowed}
                    aria-label={`${capitalised(kind)} with ${capitalised(other)}`}
                    onClick={() => set(`classes.${key}`, !allowed)}
                  >
                    {allowed ? "yes" : "no"}
                  </button>
                </td>
              );
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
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
  return (
    <table>
      <caption>Benefit of having its own…</caption>
      <Head names={LEVELS} />
      <tbody>
        {CLASSES.map((kind, row) => (
          <tr key={kind}>
            <RowHead kind={kind} />
            {LEVELS.map((level, column) => {
              const [given = 1, learned = 1] = [now.benefit_set, now.benefit].map(
                (scores) => scores[row]?.[column],
              );
              return (
                <td key={level}>
                  <Score
                    label={`${capitalised(kind)}, own ${level}`}
                    value={given}
                    onCommit={(score) => set(`benefit.${kind}_${level}`, score)}
                  />
                  <span className="vm-learned">{learned !== given && `now ${learned.toFixed(1)}`}</span>
                </td>
              );
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Matrices({ lane }: PaneViewProps) {
  const now = useCloseUp(lane.run)?.vm;
  const { period } = usePolicy(lane, true);
  const set: Props["set"] = (key, value) =>
    edit({ kind: "set_variant", variant: lane.index, key, value, at_s: changeTime() });
  if (!now || !("least_benefit" in period.parameters))
    return (
      <Unavailable>{period.label} ignores the classes of VMs, so it has no rules to change.</Unavailable>
    );
  return (
    <Sheet>
      <Body>
        {() => (
          <Scroll>
            <div className="vm-matrices">
              <Changes lane={lane}>
                <ClassMatrix now={now} set={set} />
                <BenefitMatrix now={now} set={set} />
              </Changes>
            </div>
          </Scroll>
        )}
      </Body>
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
