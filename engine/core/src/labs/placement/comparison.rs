//! Finished runs side by side: the table of all variants against the baseline.

use super::fidelity::ENOUGH_KNOWN_PCT;
use super::plan::{Experiment, Variant};
use super::policies::Choice;
use super::run::Run;
use super::{Placement, metrics};
use crate::api::views::{ClaimResult, Comparison, ComparisonRow};
use crate::labs::{self, variant};
use crate::problem::Result;
use crate::traffic::tally::ratio;

pub type Contender<'a> = variant::Contender<'a, Run>;

impl<'a> Contender<'a> {
    pub fn new(label: String, run: &'a Run) -> Self {
        Self { label, run, metrics: metrics::of_run(run) }
    }

    pub fn metric(&self, key: &str) -> Option<f64> {
        self.metrics.get(key).copied().flatten()
    }

    /// The policy that it starts with.
    pub fn policy(&self) -> &'a Choice {
        &self.run.plan.stages[0].policy
    }

    /// For a run that has been scored.
    pub fn local_pct(&self) -> f64 {
        self.metric("local_pct").unwrap_or(0.0)
    }

    /// What a policy should lower: the run time or, for a trace, the stall per request. Without a sampling
    /// period there is only the latency.
    pub fn cost(&self) -> Option<f64> {
        let placed = self.metric("known_home_pct").is_some_and(|pct| pct >= ENOUGH_KNOWN_PCT);
        let stall = || ratio(self.metric("stall_s")?, self.run.total.traffic.requests);
        self.metric("runtime_s").or_else(stall).or(self.metric("latency_ns").filter(|_| placed))
    }

    /// Of a replay: the mean latency on the node that waits longest, among those that ask for much.
    pub fn slowest_node_ns(&self) -> Option<f64> {
        let most = self.run.by_asker.iter().map(|asker| asker.requests).fold(0.0, f64::max);
        let busy = self.run.by_asker.iter().filter(|asker| asker.requests >= most / 2.0);
        busy.filter_map(|asker| ratio(asker.latency_ns, asker.requests))
            .reduce(f64::max)
            .filter(|_| self.metric("latency_ns").is_some())
    }

    /// Unknown if the run failed, or if the trace does not show where its pages were.
    pub fn bytes_per_node(&self) -> Vec<Option<f64>> {
        let (machine, known) = (&self.run.kernel.machine, self.metric("page_imbalance_pct").is_some());
        (0..machine.nodes.len())
            .map(|node| known.then(|| metrics::workload_bytes(&self.run.total, machine, node)))
            .collect()
    }

    /// The node with the most pages, and its share of them in percent.
    pub fn fullest_node(&self) -> Option<(u32, f64)> {
        let bytes: Vec<f64> = self.bytes_per_node().into_iter().collect::<Option<_>>()?;
        let node = (0..bytes.len()).rev().max_by(|&a, &b| bytes[a].total_cmp(&bytes[b]))?;
        Some((self.run.kernel.id(node), ratio(100.0 * bytes[node], bytes.iter().sum())?))
    }
}

/// A variant's run and its old future. `finished` finds a plan's run by its id.
pub fn contenders<'a>(
    variant: &Variant,
    finished: &impl Fn(&str) -> &'a Run,
) -> (Contender<'a>, Option<Contender<'a>>) {
    variant::contenders::<Placement>(variant, finished)
}

/// The scenario's published figures beside the model's.
pub fn judge_claims<'a>(
    experiment: &Experiment,
    finished: impl Fn(&str) -> &'a Run,
) -> Result<Vec<ClaimResult>> {
    labs::judge_claims::<Placement>(experiment, &finished)
}

pub fn compare<'a>(experiment: &Experiment, finished: impl Fn(&str) -> &'a Run) -> Comparison {
    variant::compare::<Placement>(experiment, &finished, |row, own, baseline| ComparisonRow {
        speedup: baseline.cost().zip(own.cost()).and_then(|(baseline, own)| ratio(baseline, own)),
        bytes_per_node: own.bytes_per_node(),
        failure: own.run.failure.as_ref().map(|problem| problem.message.clone()),
        ..row
    })
}
