//! A trial as text.

use crate::failure::Outcome;
use crate::output::{self};
use itertools::Itertools;
use numalab_base::prose;
use numalab_readers::trial::{Trial, TrialRank, TrialResult};

/// A node with less of the memory than this is not named.
const LEAST_SHARE_PCT: f64 = 0.5;

pub fn print(trial: &Trial) -> Outcome<()> {
    let figure = |value: f64| {
        if trial.metric.is_some() { output::number(Some(value)) } else { prose::duration(value) }
    };
    let has_model = trial.prediction_basis.is_some();
    let row = |(at, result): (usize, &TrialResult)| {
        let change = |pct: Option<f64>| match pct {
            _ if at == 0 => "baseline".into(),
            Some(pct) => format!("{:+.1}%", (10.0 * pct).round() / 10.0 + 0.0),
            None => "unknown".into(),
        };
        let mut cells = vec![result.policy.clone(), result.times_s.len().to_string()];
        match result.estimate {
            _ if result.rank == TrialRank::Failed => return [cells, vec!["failed".into()]].concat(),
            None => return [cells, vec!["unknown".into()]].concat(),
            Some(own) => {
                cells.extend([figure(own.median), format!("{} to {}", figure(own.low), figure(own.high))])
            }
        }
        cells.push(change(result.change_pct));
        cells.extend(has_model.then(|| match &result.prediction {
            Some(own) if own.is_far_worse && at > 0 => "far worse".into(),
            other => change(other.as_ref().and_then(|own| own.change_pct)),
        }));
        cells.push(memory(result));
        cells
    };
    let estimates = trial.results.iter().filter_map(|result| result.estimate);
    let confidence = estimates.map(|own| own.confidence_pct.floor()).fold(95.0, f64::min);
    let median = if trial.metric.is_some() { "Metric" } else { "Median" };
    let interval = format!("{confidence}% interval");
    let mut heads = vec!["Policy", "Runs", median, &interval, "Change"];
    heads.extend(has_model.then_some("Predicted"));
    heads.push("Memory by node");
    output::headed_table(&heads, trial.results.iter().enumerate().map(row), usize::MAX)?;

    let direction = trial.metric.as_ref().map(|metric| {
        let (is, other) = if metric.higher_is_better { ("Higher", "lower") } else { ("Lower", "higher") };
        format!("{is} counts as better. For the reverse, add --better {other}.")
    });
    let key =
        "The interval is the confidence interval of the median. Change is against the first row.".to_owned();
    let outcome = format!("{}. {}", trial.title, trial.text);
    for paragraph in [&key].into_iter().chain(&direction).chain(&trial.prediction_basis).chain([&outcome]) {
        output::paragraph(paragraph)?;
    }
    trial.commands.iter().try_for_each(|command| {
        output::line(&format!("To use the winning policy, start the program this way:\n    {command}"))
    })
}

/// Such as `1.2 GiB: 50% on node 0, 50% on node 1`.
fn memory(result: &TrialResult) -> String {
    let Some(by_node) = &result.bytes_by_node else { return "unknown".into() };
    let total = by_node.values().sum::<u64>() as f64;
    let shares = by_node.iter().map(|(node, &bytes)| (node, 100.0 * bytes as f64 / total));
    let named = shares.filter(|(_, pct)| *pct >= LEAST_SHARE_PCT);
    let shares = named.map(|(node, pct)| format!("{pct:.0}% on node {node}")).join(", ");
    format!("{}: {shares}", prose::bytes(total))
}
