//! What a coherence scenario adds to a report: PageRank's answer, the first anomalies, and the search for bugs.

use super::{ALL_MODELLED, Report, search_each, warn};
use crate::failure::Outcome;
use crate::output;
use crate::progress::ProgressLine;
use numalab_base::{Progress, progress, prose};
use numalab_coherence::Coherence;
use numalab_coherence::views::{CoherenceResult, Search};
use numalab_lab::variant::Variant;
use numalab_lab::{ExperimentOf, InputStore, Lab};
use serde_json::{Value, json};

/// The headline is that of the variants on stage: among ten, the fastest is seldom the point.
pub fn report(experiment: &ExperimentOf<Coherence>, inputs: &InputStore, json: bool) -> Outcome<()> {
    warn::<Coherence>(experiment, inputs);
    let report = Report::<Coherence>::new(experiment);
    let found = report.outcomes();
    if json {
        return output::json(&report.json(|variant| own_keys(&found[variant])));
    }
    let basis = match found[0].lower_bounds {
        true => {
            "All figures are modelled. The trace is sampled, so the real counts and ages are at least this large."
        }
        false => ALL_MODELLED,
    };
    report.print(|key| key == "stale_reads" || report.knows(key), Vec::new(), basis)?;
    for (name, found) in report.names.iter().zip(&found) {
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

pub fn search(experiment: &ExperimentOf<Coherence>, json: bool) -> Outcome<()> {
    let search = |variant: &Variant<<Coherence as Lab>::Settings>| {
        let (plan, mut progress) = (&variant.plan, ProgressLine::start());
        let mut task = plan.prepared.job.clone().search(plan.periods[0].setting)?;
        loop {
            match progress::in_slice(&mut || !progress.is_due(), &mut task)? {
                Progress::Working(share) => progress.show(&format!("Searching {}", variant.label), share),
                Progress::Done(search) => return Ok(search),
            }
        }
    };
    search_each::<Coherence, _>(experiment, json, search, print_search)
}

fn print_search(name: &str, search: Search) -> Outcome<()> {
    let states = prose::counted(search.states.into(), "state");
    let covered = match search.exhausted {
        true => format!("all {states}"),
        false => {
            format!("{states}, which cover every order of up to {} steps, but not longer ones", search.depth)
        }
    };
    let verdict = if search.failures.is_empty() { "nothing fails" } else { "it fails" };
    output::line(&format!("{name}: {verdict}. Searched {covered}."))?;
    for failure in &search.failures {
        output::line(&format!("  In {} steps: {}", failure.length, failure.text))?;
        output::line(&format!("    --set 'workload.steps={}'", failure.steps))?;
    }
    Ok(())
}
