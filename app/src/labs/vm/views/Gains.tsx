// What a variant gains over the baseline for each application and size, split by cause, beside the paper's figure.

import type { VmPerformance } from "../../../engine/generated";
import { asArray, asTable, valueAt } from "../../../state/document";
import type { Lane, Picture } from "../../../state/session";
import { type DataColumn, DataTable } from "../../../ui/DataTable";
import { number } from "../../../ui/format";
import { Basis } from "../../../workbench/Basis";
import type { PaneProps } from "../../../workbench/lab";
import { ScrollingBody, Sheet, Unavailable } from "../../../workbench/sheet/Sheet";
import { ofSolo, resultOf, vmsOf } from "../vms";

const FACTORS: [keyof VmPerformance, string][] = [
  ["relative", "Gain"],
  ["overbooking", "= Overbooking"],
  ["distance", "× Distance"],
  ["interference", "× Interference"],
];

function published({ scenario }: Picture, lane: Lane, baseline: Lane, group: string) {
  const wanted = {
    variant: lane.variant.name,
    against: baseline.variant.name,
    metric: `performance:${group}`,
    compare: "ratio",
  };
  const claims = asArray(valueAt(scenario.document, "claims")).map(asTable);
  const claim = claims.find(
    (each) => each.published && Object.entries(wanted).every(([key, value]) => each[key] === value),
  );
  return claim ? `${claim.published}×` : "";
}

const groupsOf = ({ run }: Lane) => [...resultOf(run).applications, ...resultOf(run).sizes];

export function Gains({ picture, lane: focus }: PaneProps) {
  const [baseline = focus, second] = picture.lanes;
  const lane = focus === baseline ? second : focus;
  if (!lane)
    return (
      <Unavailable>Gains compare a mapper with the baseline. Add a second mapper to see them.</Unavailable>
    );
  const refused = ({ run }: Lane) =>
    vmsOf(run)
      .map(({ refusal }) => refusal !== null)
      .join();
  if (refused(lane) !== refused(baseline))
    return (
      <Unavailable>The two mappers admit different VMs, so their speeds cannot be compared.</Unavailable>
    );
  const rows = groupsOf(lane).flatMap(({ name, performance }, index) => {
    const before = groupsOf(baseline).find((other) => other.name === name)?.performance;
    return before
      ? { name, performance, before, isSize: index >= resultOf(lane.run).applications.length }
      : [];
  });
  const gains = FACTORS.map(
    ([factor, head]): DataColumn<(typeof rows)[number]> => ({
      head,
      cell({ performance, before }) {
        const gain = performance[factor] / before[factor];
        const text = `${gain < 10 ? gain.toFixed(2) : number(gain)}×`;
        return factor === "relative" ? <strong>{text}</strong> : text;
      },
    }),
  );
  return (
    <Sheet>
      <ScrollingBody>
        <DataTable
          className="vm-table"
          rows={rows}
          rowAttributes={({ isSize }) => ({ "data-size": isSize })}
          columns={[
            { head: "VMs", cell: ({ name, isSize }) => (isSize ? `all ${name}` : name) },
            { head: baseline.variant.label, cell: ({ before }) => ofSolo(before.relative) },
            { head: lane.variant.label, cell: ({ performance }) => ofSolo(performance.relative) },
            ...gains,
            { head: "Published gain", cell: ({ name }) => published(picture, lane, baseline, name) },
          ]}
        />
      </ScrollingBody>
      <p className="muted small">
        Percentages are of each VM’s speed alone. A gain is the product of its three parts. The published
        gains were measured, and the model is not tuned to them. The rest is <Basis basis="modelled" />.
      </p>
    </Sheet>
  );
}
