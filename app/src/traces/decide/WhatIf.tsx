// Every policy against the host as it is.
import { extent, scaleLinear } from "d3";
import type { Prediction, Standing, Verdict } from "../../engine/generated";
import { Prose } from "../../ui/Command";
import { known, percent, quantity, UNKNOWN } from "../../ui/format";
import { Glossed, Term } from "../../ui/Term";
import { Panel } from "../Panel";

const STANDINGS: Record<Standing, string | null> = {
  today: "current",
  advised: null,
  code: "code change",
  stock: null,
  research: "research patch",
  bound: "best case",
};

/** The row that predicts the settings that the verdict advises. */
export const settingRow = ({ predictions, policy }: Verdict) =>
  predictions.find(({ standing }) => standing === "advised")?.policy ?? policy;

/** The row that predicts what the verdict advises first: a fix in the code, or else its settings. */
export const advisedRow = (verdict: Verdict) =>
  verdict.actions[0]?.kind === "fix_code"
    ? (verdict.predictions.find(({ standing }) => standing === "code")?.policy ?? null)
    : settingRow(verdict);

function tagOf({ policy, fit, standing }: Prediction, verdict: Verdict): string | null {
  if (policy === advisedRow(verdict)) return "advised";
  if (policy === settingRow(verdict) && verdict.actions.length > 1) return "until then";
  return fit === "does_not_fit" ? "does not fit" : STANDINGS[standing];
}

const signed = (pct: number) =>
  `${Math.round(pct) < 0 ? "−" : ""}${Math.abs(Math.round(pct)).toLocaleString("en-US")}%`;

function Saving({
  prediction: { gain, standing, fit, is_far_worse },
  x,
}: {
  prediction: Prediction;
  x: (pct: number) => number;
}) {
  const tone =
    !gain || fit === "does_not_fit"
      ? "muted"
      : gain.low_pct >= 0.5
        ? "better"
        : gain.high_pct < -0.5
          ? "worse"
          : "";
  return (
    <>
      <td className={tone}>
        {gain ? (
          <strong>{signed(gain.pct)}</strong>
        ) : standing === "today" ? (
          "baseline"
        ) : is_far_worse ? (
          "far worse"
        ) : (
          UNKNOWN
        )}
      </td>
      <td className="muted">{gain && `${signed(gain.low_pct)} to ${signed(gain.high_pct)}`}</td>
      <td className={`range ${tone}`}>
        <div>
          <span className="zero" style={{ left: `${x(0)}%` }} />
          {gain && (
            <span
              className="box"
              style={{ left: `${x(gain.low_pct)}%`, right: `${100 - x(gain.high_pct)}%` }}
            />
          )}
          {gain && <span className="middle" style={{ left: `${x(gain.pct)}%` }} />}
        </div>
      </td>
    </>
  );
}

interface Props {
  verdict: Verdict;
  policy: string | null;
  onChoose: (policy: string) => void;
}

export function WhatIf({ verdict, policy, onChoose }: Props) {
  const { predictions, cost, ideal_latency_ns } = verdict;
  const [low = 0, high = 0] = extent(
    predictions.flatMap(({ gain }) => (gain ? [gain.low_pct, gain.high_pct] : [])),
  );
  const x = scaleLinear([Math.min(-5, low), Math.max(5, high)], [0, 100]).clamp(true);
  const foot = (
    <span>
      Each policy is replayed on the trace. Click one to see its commands. The program’s run time improves by
      less than its {cost}.
      {known(ideal_latency_ns) &&
        ` No placement can bring latency below ${quantity(ideal_latency_ns, "ns")}.`}
    </span>
  );
  return (
    <Panel title="What if" area="what-if" basis="modelled" foot={foot}>
      <div className="scrolled">
        <table className="numbers">
          <thead>
            <tr>
              <th className="left">Policy</th>
              <th>
                <Term meaning="The mean time of a memory access, including any wait in a queue.">
                  Latency
                </Term>
              </th>
              <th className="detail">
                <Term meaning="The mean latency for the threads of the node that waits longest. It matters if threads wait for each other.">
                  Slowest node
                </Term>
              </th>
              <th className="detail">
                <Term meaning="The share of accesses that are served by the thread’s own node.">Local</Term>
              </th>
              <th>
                Cuts <Glossed text={cost} /> by
              </th>
              <th colSpan={2} className="left">
                <Term meaning="How uncertain the gain is. It comes from resampling the trace, varying its load, and the model’s known error.">
                  Range
                </Term>
              </th>
              <th className="visually-hidden">Keep in mind</th>
            </tr>
          </thead>
          <tbody>
            {predictions.map((prediction) => {
              const { label, latency_ns, local_pct, remark } = prediction;
              const tag = tagOf(prediction, verdict);
              return (
                <tr key={label}>
                  <th scope="row">
                    <button
                      type="button"
                      aria-pressed={prediction.policy === policy}
                      onClick={() => onChoose(prediction.policy)}
                    >
                      {label} {tag && <span className="tag">{tag}</span>}
                    </button>
                  </th>
                  <td>{quantity(latency_ns, "ns")}</td>
                  <td className="detail">{quantity(prediction.slowest_node_ns, "ns")}</td>
                  <td className="detail">{percent(local_pct)}</td>
                  <Saving prediction={prediction} x={x} />
                  <td className="remark">{remark && <Prose text={remark} />}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}
