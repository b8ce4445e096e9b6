//! Finished runs side by side: the table of all variants against the baseline.

use super::plan::{Experiment, Variant};
use super::run::Run;
use super::{headline, metrics, verdict};
use crate::api::views::{Comparison, ComparisonRow, Metrics};
use crate::traffic::tally::ratio;

/// A finished run under its label.
pub struct Contender<'a> {
    pub label: String,
    pub run: &'a Run,
    pub metrics: Metrics,
}

impl<'a> Contender<'a> {
    pub fn new(label: String, run: &'a Run) -> Self {
        Self { label, run, metrics: metrics::of_run(run) }
    }

    pub fn metric(&self, key: &str) -> Option<f64> {
        self.metrics.get(key).copied().flatten()
    }

    /// What a policy should lower: the run time or, for a trace, the stall per request. Runs on a trace
    /// can differ in how many of its requests they can place.
    pub fn cost(&self) -> Option<f64> {
        self.metric("runtime_s").or_else(|| ratio(self.metric("stall_s")?, self.run.total.traffic.requests))
    }

    pub fn bytes_per_node(&self) -> Vec<f64> {
        let machine = &self.run.kernel.machine;
        (0..machine.nodes.len()).map(|node| metrics::workload_bytes(&self.run.total, machine, node)).collect()
    }

    /// The node with the most pages, and its share of them in percent.
    pub fn fullest_node(&self) -> Option<(u32, f64)> {
        let bytes = self.bytes_per_node();
        let node = (0..bytes.len()).rev().max_by(|&a, &b| bytes[a].total_cmp(&bytes[b]))?;
        Some((self.run.kernel.id(node), ratio(100.0 * bytes[node], bytes.iter().sum())?))
    }
}

/// A variant's run and its old future. `finished` finds a plan's run by its id.
pub fn contenders<'a>(
    variant: &Variant,
    finished: &impl Fn(&str) -> &'a Run,
) -> (Contender<'a>, Option<Contender<'a>>) {
    let ghost = variant
        .ghost
        .as_ref()
        .map(|plan| Contender::new(format!("{}, unchanged", variant.ghost_label), finished(&plan.id)));
    (Contender::new(variant.label.clone(), finished(&variant.plan.id)), ghost)
}

pub fn compare<'a>(experiment: &Experiment, finished: impl Fn(&str) -> &'a Run) -> Comparison {
    let (all, ghosts): (Vec<_>, Vec<_>) =
        experiment.variants.iter().map(|variant| contenders(variant, &finished)).unzip();
    let (headline, reason) = headline::headline(experiment, &finished);
    let baseline = all[experiment.scenario.shown[0]].cost();
    let row = |variant: usize, contender: &Contender, ghost| ComparisonRow {
        variant: variant as u32,
        ghost,
        label: contender.label.clone(),
        metrics: contender.metrics.clone(),
        speedup: baseline.zip(contender.cost()).and_then(|(baseline, own)| ratio(baseline, own)),
        bytes_per_node: contender.bytes_per_node(),
        failure: contender.run.failure.as_ref().map(|problem| problem.message.clone()),
    };
    let with_ghost = |variant: usize| {
        [
            Some(row(variant, &all[variant], false)),
            ghosts[variant].as_ref().map(|ghost| row(variant, ghost, true)),
        ]
    };
    let rows = (0..all.len()).flat_map(with_ghost).flatten().collect();
    Comparison {
        headline,
        reason,
        rows,
        verdict: experiment.work.recording().map(|recording| verdict::verdict(recording, &all)),
    }
}
