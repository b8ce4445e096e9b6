//! Sets the model's predictions from a trace beside a trial's results.

use super::Candidate;
use crate::advice::{Prediction, Standing, Verdict};
use numalab_base::ratio;
use numalab_readers::trial::{Trial, TrialPrediction};
use numalab_tuning::Mode;

/// The policy of the model that stands for a candidate. The model has none for threads that are seated apart.
pub fn policy_of(Candidate { name, placement }: &Candidate) -> Option<String> {
    match name.as_str() {
        _ if name.contains('@') => None,
        "local" | "recorded" => Some("first-touch".into()),
        _ if matches!(placement.mode, Mode::Default | Mode::Local) => Some(name.clone()),
        _ if placement.mode == Mode::Preferred && placement.nodes.len() > 1 => None,
        _ => Some(placement.name()),
    }
}

/// A row's cost as a share of the cost in the trace: the middle, the least and the most.
fn costs(row: &Prediction) -> Option<[f64; 3]> {
    match row.standing {
        Standing::Today => Some([1.0; 3]),
        _ => row.gain.map(|gain| [gain.pct, gain.high_pct, gain.low_pct].map(|pct| 1.0 - pct / 100.0)),
    }
}

/// `verdict` has a prediction for each [`policy_of`] a candidate.
pub fn add(trial: &mut Trial, candidates: &[Candidate], verdict: &Verdict, trace_name: &str) {
    let row_of = |candidate: &Candidate| {
        let policy = policy_of(candidate)?;
        let row = verdict.predictions.iter().find(|row| row.policy == policy)?;
        // A replay of first touch is only a bound, and the trace shows what first touch really did.
        Some(if row.standing == Standing::Bound { &verdict.predictions[0] } else { row })
    };
    let baseline = row_of(&candidates[0]).and_then(costs);
    for (at, (result, candidate)) in trial.results.iter_mut().zip(candidates).enumerate() {
        result.prediction = row_of(candidate).map(|row| {
            let change = |part: usize| {
                let own = costs(row)?[if at == 0 { 0 } else { part }];
                Some(100.0 * (ratio(own, baseline?[0])? - 1.0))
            };
            let [change_pct, low_pct, high_pct] = [0, 1, 2].map(change);
            let &Prediction { is_far_worse, latency_ns, local_pct, .. } = row;
            TrialPrediction { change_pct, low_pct, high_pct, is_far_worse, latency_ns, local_pct }
        });
    }
    trial.prediction_basis = Some(format!(
        "The predictions are modelled from {trace_name}. They are changes in {}. The run time changes by less, because a program does more than wait for memory.",
        verdict.cost
    ));
}
