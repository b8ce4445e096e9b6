// Each VM's performance under ten seeds.
import { TableBehind } from "../../../charts/TableBehind";
import type { SeedRow } from "../../../engine/generated";
import type { PaneViewProps } from "../../../workbench/lab";
import { StudySheet } from "../../../workbench/sheet/StudySheet";
import { stretch, VmRows } from "./VmRows";

const rowOf = ({ performances, spread, ...vm }: SeedRow) => ({
  ...vm,
  track: performances.map((share, seed) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: the index is the seed
    <i key={seed} className="vm-seed" style={{ left: stretch(share, 1).left }} />
  )),
  figure: spread === null ? "" : spread.toFixed(3),
});

const tableOf = (vms: SeedRow[]) => [
  {
    title: "Performance by seed",
    head: ["VM", "Run", "Speed vs alone", "Spread"],
    rows: vms.flatMap(({ name, performances, spread }) =>
      performances.map((share, run) => [name, run + 1, share, spread]),
    ),
  },
];

export function Seeds(pane: PaneViewProps) {
  return (
    <StudySheet {...pane} kind="seeds" title="How much does each VM’s speed vary over ten runs?">
      {({ vms }) => (
        <>
          <TableBehind make={() => tableOf(vms)} />
          <VmRows lane={pane.lane} rows={vms.map(rowOf)} />
        </>
      )}
    </StudySheet>
  );
}

export const SeedsKey = () => (
  <p>
    Each stroke is one run with different random choices, on a scale from 0 to the VM’s speed alone. The
    figure is the runs’ standard deviation as a share of their mean.
  </p>
);
