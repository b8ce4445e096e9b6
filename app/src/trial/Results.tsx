// The placements as the rows of one chart: measured runs, the model's prediction, and memory by node.
import { scaleLinear } from "d3";
import type { ReactNode } from "react";
import type { Basis as Kind, Trial, TrialResult } from "../engine/generated";
import { Prose } from "../ui/Command";
import { duration, known, type Maybe, UNKNOWN } from "../ui/format";
import { BasisTag } from "../workbench/Basis";
import { Memory } from "./Memory";
import { Axis, type Scale, TICKS, Whiskers } from "./Whiskers";

const digits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const signed = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0, signDisplay: "exceptZero" });
const change = (pct: Maybe) => (known(pct) ? `${signed.format(pct).replace("-", "−")}%` : UNKNOWN);

/** In percent of a cell's width. It always holds zero, so that a small difference looks small. */
function scaleOf(values: Maybe[]): Scale {
  const all = [0, ...values.filter(known)];
  const [least, most] = [Math.min(...all), Math.max(...all)];
  return scaleLinear([least, most > least ? most : 1], [0, 100]).nice(TICKS);
}

const runsOf = ({ rank, values, times_s }: TrialResult) => (rank === "failed" ? [] : (values ?? times_s));

function Head({ title, basis, children }: { title: string; basis: Kind; children?: ReactNode }) {
  return (
    <th scope="col">
      {title} <BasisTag basis={basis} />
      {children}
    </th>
  );
}

function Figure({ main, detail }: { main: string; detail?: string }) {
  return (
    <p className="trial-figure">
      <strong>{main}</strong> <small>{detail}</small>
    </p>
  );
}

function Predicted({ result, isFirst, scale }: { result: TrialResult; isFirst: boolean; scale: Scale }) {
  const { change_pct: median, low_pct: low, high_pct: high, latency_ns } = result.prediction ?? {};
  const detail = known(latency_ns) ? `${Math.round(latency_ns)} ns latency` : undefined;
  return (
    <td data-label="Predicted wait for memory (modelled)">
      <Whiskers
        scale={scale}
        mark={0}
        range={known(median) ? { median, low: low ?? median, high: high ?? median } : null}
      />
      <Figure
        main={isFirst ? "baseline" : result.prediction?.is_far_worse ? "far worse" : change(median)}
        detail={detail}
      />
    </td>
  );
}

export function Results({ trial: { results, metric, nodes, prediction_basis } }: { trial: Trial }) {
  const figure = (value: number) =>
    metric ? digits.format(value) : value >= 1 && value < 600 ? `${digits.format(value)} s` : duration(value);
  const measured = scaleOf(results.flatMap(runsOf));
  const modelled = scaleOf(results.flatMap(({ prediction }) => [prediction?.low_pct, prediction?.high_pct]));
  const title = metric ? `Metric, ${metric.higher_is_better ? "higher" : "lower"} is better` : "Run time";
  const confidence = Math.floor(
    Math.min(95, ...results.map(({ estimate }) => estimate?.confidence_pct ?? 95)),
  );
  return (
    <section className="trial-results" aria-label="Results">
      <table data-predicted={prediction_basis !== null}>
        <thead>
          <tr>
            <th scope="col">Policy</th>
            <Head title={title} basis="measured">
              <Axis scale={measured} label={figure} />
            </Head>
            {prediction_basis && (
              <Head title="Predicted wait for memory" basis="modelled">
                <Axis scale={modelled} label={change} />
              </Head>
            )}
            <Head title="Memory by node" basis="measured" />
          </tr>
        </thead>
        <tbody>
          {[...results.entries()].map(([at, result]) => {
            const { policy, rank, estimate, numactl, change_pct } = result;
            const against = at === 0 ? "baseline" : known(change_pct) && change(change_pct);
            const interval = estimate && `${figure(estimate.low)} to ${figure(estimate.high)}`;
            return (
              <tr key={at} data-rank={rank}>
                <th scope="row">
                  {policy} {rank === "winner" && <span className="tag">winner</span>}
                  <small>
                    {numactl
                      ?.split(" ")
                      .slice(1)
                      .map((option) => <span key={option}>{option} </span>) ?? "Linux’s default"}
                  </small>
                </th>
                <td data-label={`${title} (measured)`}>
                  {estimate ? (
                    <>
                      <Whiskers
                        scale={measured}
                        range={estimate}
                        runs={runsOf(result)}
                        mark={results[0]?.estimate?.median}
                      />
                      <Figure
                        main={[figure(estimate.median), against].filter(Boolean).join(" · ")}
                        detail={interval ?? ""}
                      />
                    </>
                  ) : (
                    <p className={result.failure ? "worse" : "muted"}>
                      {result.failure ? `Failed: ${result.failure}` : "No run finished"}
                    </p>
                  )}
                </td>
                {prediction_basis && <Predicted result={result} isFirst={at === 0} scale={modelled} />}
                <td data-label="Memory by node (measured)">
                  <Memory nodes={nodes} byNode={result.bytes_by_node} />
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
      <p className="muted">
        A dot is one run. The solid line is the median, and the box is its {confidence}% confidence interval.
        The dashed line is the median of the first row, the baseline.{" "}
        {metric && (
          <>
            The metric is what <code>{metric.pattern}</code> finds in the output.{" "}
          </>
        )}
        {prediction_basis && <Prose glossed text={prediction_basis} />}
      </p>
    </section>
  );
}
