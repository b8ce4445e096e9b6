//! What a coherence scenario adds to a report: PageRank's answer, the first anomalies, and the search for bugs.

use super::{Report, compute};
use crate::failure::{Failure, Outcome};
use crate::output;
use crate::progress::ProgressLine;
use numalab_base::{Progress, Result, progress, prose};
use numalab_coherence::experiment::{Experiment, Variant};
use numalab_coherence::views::{CoherenceResult, Search};
use numalab_coherence::{Coherence, outcome, overview};
use numalab_lab::{Lab, MetricInfo, contest};
use serde_json::{Value, json};

/// The headline is that of the variants on stage: among ten, the fastest is seldom the point.
pub fn report(experiment: Experiment, names: &[String], json: bool) -> Outcome<()> {
    output::warn(&overview::warnings(&experiment));
    let runs = compute::<Coherence>(&experiment);
    let report = Report::new(contest::compare::<Coherence>(&experiment, &|id| &runs[id]), names);
    let found: Vec<CoherenceResult> =
        experiment.variants.iter().map(|variant| outcome::findings(&runs[&variant.plan.id])).collect();
    if json {
        return output::json(&report.json(|row| own_keys(&found[row.variant as usize])));
    }
    let is_known = |metric: &&MetricInfo| {
        metric.key == "stale_reads"
            || report.comparison.rows.iter().any(|row| row.metrics[metric.key].is_some())
    };
    let basis = match found[0].lower_bounds {
        true => {
            "All figures are modelled. The trace is sampled, so the real counts and ages are at least this large."
        }
        false => "All figures are modelled.",
    };
    report.print(Coherence::METRICS.iter().filter(is_known), Vec::new(), basis)?;
    for (name, found) in names.iter().zip(&found) {
        for anomaly in &found.anomalies {
            output::line(&format!("{name}, at {}: {}", prose::duration(anomaly.time_s), anomaly.text))?;
        }
        if !found.top_vertices.is_empty() {
            let top = found.top_vertices.iter().take(3).map(|(id, rank)| format!("{id} ({rank:.6})"));
            output::line(&format!("{name}: the highest ranks are {}", prose::and(&top.collect::<Vec<_>>())))?;
        }
    }
    Ok(())
}

fn own_keys(found: &CoherenceResult) -> Value {
    let mut keys =
        json!({ "lower_bounds": found.lower_bounds, "stale_ages": found.ages, "anomalies": found.anomalies });
    if !found.top_vertices.is_empty() {
        keys["top_vertices"] = json!(found.top_vertices);
        keys["error_by_iteration"] = found.iterations.iter().map(|iteration| iteration.error).collect();
        keys["replication_factor"] = json!(found.replication_factor);
    }
    keys
}

pub fn search(experiment: &Experiment, names: &[String], json: bool) -> Outcome<()> {
    let searches = experiment.variants.iter().map(search_one).collect::<Result<Vec<_>>>();
    let searches = searches.map_err(|problem| Failure::of("--find-bug", &problem))?;
    if json {
        let variants =
            names.iter().zip(&searches).map(|(name, search)| json!({ "name": name, "search": search }));
        return output::json(&json!({ "variants": variants.collect::<Vec<_>>() }));
    }
    for (name, search) in names.iter().zip(&searches) {
        let states = prose::counted(search.states.into(), "state");
        let covered = match search.exhausted {
            true => format!("all {states}"),
            false => format!(
                "{states}, which cover every order of up to {} steps, but not longer ones",
                search.depth
            ),
        };
        let verdict = if search.failures.is_empty() { "nothing fails" } else { "it fails" };
        output::line(&format!("{name}: {verdict}. Searched {covered}."))?;
        for failure in &search.failures {
            output::line(&format!("  In {} steps: {}", failure.length, failure.text))?;
            output::line(&format!("    --set 'workload.steps={}'", failure.steps))?;
        }
    }
    Ok(())
}

fn search_one(variant: &Variant) -> Result<Search> {
    let (plan, mut progress) = (&variant.plan, ProgressLine::start());
    let mut task = plan.prepared.job.clone().search(plan.periods[0].setting)?;
    loop {
        match progress::in_slice(&mut || !progress.is_due(), &mut task)? {
            Progress::Working(share) => progress.show(&format!("Searching {}", variant.label), share),
            Progress::Done(search) => return Ok(search),
        }
    }
}
