//! What is read from a finished run, to rank it and to say why.

use crate::fidelity::ENOUGH_KNOWN_PCT;
use crate::metrics;
use crate::plan::Work;
use crate::policies::Choice;
use crate::run::Run;
use numalab_base::ratio;
use numalab_lab::{Metrics, contest};

pub type Contender<'a> = contest::Contender<'a, Run>;

/// The run time or, for a trace, the stall per request. Without a sampling period there is only the latency.
pub fn cost(run: &Run, metrics: &Metrics) -> Option<f64> {
    let placed = metrics["known_home_pct"].is_some_and(|pct| pct >= ENOUGH_KNOWN_PCT);
    let stall = || ratio(metrics["stall_s"]?, run.total.traffic.requests);
    metrics["runtime_s"].or_else(stall).or(metrics["latency_ns"].filter(|_| placed))
}

/// Of all threads in the whole run. A trace has none.
pub fn instructions(run: &Run) -> Option<f64> {
    match &run.plan.periods.last()?.work {
        Work::Program(program) => Some(program.instructions()),
        Work::Recording(..) => None,
    }
}

/// Run times tell which run is faster only if both do the same work.
pub(crate) fn do_same_work(one: &Run, other: &Run) -> bool {
    let both = instructions(one).zip(instructions(other));
    both.is_none_or(|(one, other)| one.max(other) <= one.min(other) * (1.0 + contest::TIE))
}

pub trait Score<'a> {
    /// The policy that it starts with.
    fn policy(&self) -> &'a Choice;
    /// For a run that has been scored.
    fn local_pct(&self) -> f64;
    /// Of a replay: the mean latency on the node that waits longest, among those that ask for much.
    fn slowest_node_ns(&self) -> Option<f64>;
    /// Unknown if the run failed, or if the trace does not show where its pages were.
    fn bytes_per_node(&self) -> Vec<Option<f64>>;
    /// The node with the most pages, and its share of them in percent.
    fn fullest_node(&self) -> Option<(u32, f64)>;
}

impl<'a> Score<'a> for Contender<'a> {
    fn policy(&self) -> &'a Choice {
        &self.run.plan.periods[0].policy
    }

    fn local_pct(&self) -> f64 {
        self.metric("local_pct").unwrap_or(0.0)
    }

    fn slowest_node_ns(&self) -> Option<f64> {
        let most = self.run.by_asker.iter().map(|asker| asker.requests).fold(0.0, f64::max);
        let busy = self.run.by_asker.iter().filter(|asker| asker.requests >= most / 2.0);
        busy.filter_map(|asker| ratio(asker.latency_ns, asker.requests))
            .reduce(f64::max)
            .filter(|_| self.metric("latency_ns").is_some())
    }

    fn bytes_per_node(&self) -> Vec<Option<f64>> {
        let (machine, known) = (&self.run.kernel.machine, self.metric("page_imbalance_pct").is_some());
        (0..machine.nodes.len())
            .map(|node| known.then(|| metrics::workload_bytes(&self.run.total, machine, node)))
            .collect()
    }

    fn fullest_node(&self) -> Option<(u32, f64)> {
        let bytes: Vec<f64> = self.bytes_per_node().into_iter().collect::<Option<_>>()?;
        let node = (0..bytes.len()).rev().max_by(|&a, &b| bytes[a].total_cmp(&bytes[b]))?;
        Some((self.run.kernel.id(node), ratio(100.0 * bytes[node], bytes.iter().sum())?))
    }
}
