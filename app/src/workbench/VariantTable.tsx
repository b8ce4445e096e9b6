// Whole-run results of every variant, on stage or not, against the baseline.

import type { ComparisonRow } from "../engine/generated";
import { showVariants } from "../state/actions";
import type { Run } from "../state/run";
import { type Picture, useSession } from "../state/session";
import { LinkButton } from "../ui/Button";
import { known, UNKNOWN } from "../ui/format";
import { Term } from "../ui/Term";
import { useOverflow } from "../ui/useOverflow";
import { Basis } from "./Basis";
import { Change } from "./Change";
import { type Column, isTimed, type Metric, meaningOf, rankedMetrics, reading, useLab } from "./lab";
import { MOST_PANES } from "./ScenarioBar";

const SPEEDUP =
  "The baseline’s time divided by this variant’s. At 2.00× it is twice as fast as the baseline.";

function Head({ words: [head, subhead], meaning }: { words: [string, string?]; meaning: string }) {
  return (
    <th>
      <Term meaning={meaning}>{head}</Term>
      {subhead && <small>{subhead}</small>}
    </th>
  );
}

function Staging({ row, shown }: { row: ComparisonRow; shown: number[] }) {
  if (row.ghost) return null;
  if (shown.includes(row.variant))
    return <span className="muted">{shown[0] === row.variant ? "baseline" : "shown"}</span>;
  const full = shown.length >= MOST_PANES;
  return (
    <LinkButton
      aria-label={`Show ${row.label}`}
      title={full ? "Takes the place of the last pane" : undefined}
      onClick={() => showVariants((now) => [...now.slice(0, MOST_PANES - 1), row.variant])}
    >
      Show
    </LinkButton>
  );
}

interface RowProps {
  row: ComparisonRow;
  baseline: ComparisonRow | undefined;
  run: Run | null | undefined;
  columns: { metrics: Metric[]; extra: Column[]; speedup: boolean };
  shown: number[];
}

function Row({ row, baseline, run, columns: { metrics, extra, speedup }, shown }: RowProps) {
  return (
    <tr className={row.ghost ? "ghost" : undefined}>
      <th scope="row">
        {row.label} {run && <Basis basis={run.result.basis} />}
      </th>
      <td>
        <Staging row={row} shown={shown} />
      </td>
      <td className="basis-column">{run && <Basis basis={run.result.basis} />}</td>
      {row.failure ? (
        <td className="failure" colSpan={metrics.length + extra.length + Number(speedup)}>
          {row.failure}
        </td>
      ) : (
        <>
          {speedup && (
            <td className="speedup">{known(row.speedup) ? `${row.speedup.toFixed(2)}×` : UNKNOWN}</td>
          )}
          {metrics.map((metric) => (
            <td key={metric.key}>
              {reading(metric, row.metrics[metric.key])}{" "}
              <Change
                metric={metric}
                value={row.metrics[metric.key]}
                baseline={baseline?.metrics[metric.key]}
              />
            </td>
          ))}
          {extra.map(({ head, read }) => (
            <td key={head}>{read(row)}</td>
          ))}
        </>
      )}
    </tr>
  );
}

export function VariantTable({ picture }: { picture: Picture }) {
  const { text, scenario, lanes } = picture;
  const comparison = useSession((session) => session.comparison);
  const lab = useLab();
  const all = rankedMetrics(lab, picture);
  const heads = lab.heads?.(picture) ?? {};
  const { ref, scrolls, more } = useOverflow();
  if (!comparison) return <p className="empty">Comparing the variants…</p>;
  const { rows } = comparison.result;
  const { shown } = scenario;
  // What is left of a run that stopped is no measure for the others.
  const baseline = rows.find((row) => row.variant === shown[0] && !row.ghost && !row.failure);
  const columns = {
    metrics: all.filter(({ key }) => rows.some((row) => known(row.metrics[key]))),
    extra: lab.columns?.(picture) ?? [],
    speedup: isTimed(lab, picture) && rows.some((row) => known(row.speedup)),
  };
  const runOf = (row: ComparisonRow) =>
    row.ghost ? lanes.find(({ index }) => index === row.variant)?.ghost : comparison.runs.get(row.variant);
  return (
    <>
      <section
        ref={ref}
        className={more ? "table-scroll more" : "table-scroll"}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
        tabIndex={0}
        aria-label="All variants"
        aria-busy={comparison.text !== text}
      >
        <table className="numbers">
          <thead>
            <tr>
              <th>Whole run</th>
              <th>Pane</th>
              <th className="basis-column">Figures are</th>
              {columns.speedup && <Head words={heads.speedup ?? ["Speed-up"]} meaning={SPEEDUP} />}
              {columns.metrics.map((metric) => (
                <Head
                  key={metric.key}
                  words={heads[metric.key] ?? [metric.short_label]}
                  meaning={meaningOf(metric)}
                />
              ))}
              {columns.extra.map(({ head }) => (
                <th key={head}>{head}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <Row
                key={`${row.variant} ${row.ghost}`}
                row={row}
                baseline={baseline}
                run={runOf(row)}
                columns={columns}
                shown={shown}
              />
            ))}
          </tbody>
        </table>
      </section>
      {scrolls && <p className="scroll-cue">{more ? "Scroll sideways for more →" : "← Scroll back"}</p>}
    </>
  );
}
