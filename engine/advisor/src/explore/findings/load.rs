//! Findings about load and time: queues at controllers and links, slow periods, and contended lines.

use super::Clues;
use crate::explore::survey::sources;
use crate::explore::views::{Finding, FindingKind, Focus, Table};
use crate::traffic::{Load, Moment};
use numalab_base::{Basis, Order, prose, ratio};
use numalab_model::trace::Source;
use numalab_model::trace::code::Frame;
use numalab_model::trace::part::Part;
use std::ops::Range;

const SWAMPED_PCT: f64 = 70.0;
/// A shorter stretch, as a share of the trace, could be chance.
const LASTING_SHARE: f64 = 0.05;
/// How much slower than the calm part of the trace a slow period is.
const SLOW_FACTOR: f64 = 1.3;
const CONTENDED_PCT: f64 = 3.0;

impl Clues<'_> {
    /// The longest stretch of moments that pass the test, bridging single ones that do not.
    fn longest(&self, passes: impl Fn(&Moment) -> bool) -> Option<Range<usize>> {
        let hits: Vec<usize> = (0..self.moments.len()).filter(|&at| passes(&self.moments[at])).collect();
        let run = hits.chunk_by(|a, b| b - a <= 2).max_by_key(|run| run.len())?;
        (run.len() as f64 >= (LASTING_SHARE * self.moments.len() as f64).max(2.0))
            .then(|| run[0]..run[run.len() - 1] + 1)
    }

    /// As a selection, and in words.
    fn when(&self, moments: &Range<usize>) -> (Part, String) {
        if 10 * moments.len() >= 9 * self.moments.len() {
            return (Part::default(), "throughout".into());
        }
        let [from_s, to_s] = [moments.start, moments.end].map(|at| at as f64 * self.whole.timeline.bucket_s);
        let part = Part { from_s: Some(from_s), to_s: Some(to_s), ..Part::default() };
        (part, format!("from {} to {}", prose::duration(from_s), prose::duration(to_s)))
    }

    fn mean(&self, moments: &Range<usize>, value: impl Fn(&Moment) -> Option<f64>) -> f64 {
        let values = self.moments[moments.clone()].iter().filter_map(&value);
        ratio(values.clone().sum(), values.count() as f64).unwrap_or(0.0)
    }

    /// The station that is swamped for longest.
    fn swamped(&self, loads: fn(&Moment) -> &Vec<Load>) -> Option<(usize, Range<usize>)> {
        let stretch = |station: usize| {
            self.longest(|moment| loads(moment)[station].busy_pct.is_some_and(|pct| pct >= SWAMPED_PCT))
        };
        let stations =
            (0..loads(&self.moments[0]).len()).rev().filter_map(|station| Some((station, stretch(station)?)));
        stations.max_by_key(|(_, moments)| moments.len())
    }

    /// A capacity is assumed, unless latencies or a benchmark have shown it.
    fn capacity_basis(&self) -> Basis {
        let index = &self.whole.index;
        if index.machine.spec.latencies_ns.is_some() && index.basis != Basis::Modelled {
            Basis::Inferred
        } else {
            Basis::Modelled
        }
    }

    /// On another machine the threads may ask for more than it can give.
    fn or_demand(&self, verb: &'static str) -> &'static str {
        if self.whole.index.recording.trace.is_elsewhere { "would have to carry" } else { verb }
    }

    pub(super) fn swamped_controller(&self) -> Option<Finding> {
        let (node, moments) = self.swamped(|moment| &moment.nodes)?;
        let (part, when) = self.when(&moments);
        let evidence = Focus { part, ..Focus::between(None, Some(node)) };
        let gbps = self.mean(&moments, |moment| moment.nodes[node].gbps);
        let all_gbps = self.mean(&moments, |moment| moment.nodes.iter().map(|load| load.gbps).sum());
        let (busy, share) =
            (self.mean(&moments, |moment| moment.nodes[node].busy_pct), 100.0 * gbps / all_gbps);
        let nodes = self.whole.index.machine.memory_nodes().count();
        let is_even = share < 125.0 / nodes as f64;
        let rest = if nodes == 1 {
            "No other node has memory, so no placement can help.".into()
        } else if is_even {
            "The other nodes are just as busy, so spreading the pages cannot help.".into()
        } else {
            self.culprits(evidence)
        };
        Some(Finding {
            kind: FindingKind::SwampedController,
            title: format!("Node {}’s memory controller is overloaded", self.id(node)),
            text: format!(
                "It {} {share:.0}% of the traffic ({gbps:.1} GB/s), and is about {busy:.0}% busy {when}. {rest}",
                self.or_demand("serves")
            ),
            basis: self.capacity_basis(),
            evidence,
            table: Table::Mappings,
            place: Frame::default(),
        })
    }

    pub(super) fn swamped_link(&self) -> Option<Finding> {
        let (at, moments) = self.swamped(|moment| &moment.links)?;
        let ((part, when), link) = (self.when(&moments), &self.whole.index.machine.links[at]);
        let (from, to) = (self.id(link.from), self.id(link.to));
        let gbps = self.mean(&moments, |moment| moment.links[at].gbps);
        let busy = self.mean(&moments, |moment| moment.links[at].busy_pct);
        Some(Finding {
            kind: FindingKind::SwampedLink,
            title: format!("The link from node {from} to node {to} is overloaded"),
            text: format!(
                "It {} {gbps:.1} GB/s and is about {busy:.0}% busy {when}, so remote accesses wait in a queue.",
                self.or_demand("carries")
            ),
            basis: self.capacity_basis(),
            evidence: Focus { part, ..Focus::between(Some(link.to), Some(link.from)) },
            table: Table::Mappings,
            place: Frame::default(),
        })
    }

    pub(super) fn slow_period(&self) -> Option<Finding> {
        let mut latencies: Vec<f64> = self.moments.iter().filter_map(|moment| moment.latency_ns).collect();
        latencies.order_by(f64::total_cmp);
        let calm_ns = *latencies.get(latencies.len() / 4)?;
        let moments =
            self.longest(|moment| moment.latency_ns.is_some_and(|ns| ns >= SLOW_FACTOR * calm_ns))?;
        let ((part, when), slow_ns) = (self.when(&moments), self.mean(&moments, |moment| moment.latency_ns));
        Some(Finding {
            kind: FindingKind::SlowPeriod,
            title: format!("Memory is slow {when}"),
            text: format!(
                "In that period, a load that misses the caches takes {slow_ns:.0} ns. In quiet periods it takes {calm_ns:.0} ns."
            ),
            basis: Basis::Measured,
            evidence: Focus { part, ..Focus::default() },
            table: Table::Processes,
            place: Frame::default(),
        })
    }

    pub(super) fn contended_lines(&self) -> Option<Finding> {
        let (total, lines) = (&self.whole.total, self.whole.lines(self.labels));
        let transfers = ratio(100.0 * total.from_remote_cache, total.traffic)?;
        let on_lines: f64 = lines.rows.iter().filter_map(|line| line.share_pct).sum();
        let (basis, seen) = if transfers >= CONTENDED_PCT {
            (Basis::Measured, format!("Another node’s cache serves {transfers:.0}% of the traffic"))
        } else if on_lines >= CONTENDED_PCT {
            let lines = "a few cache lines that several threads write";
            (Basis::Inferred, format!("{on_lines:.0}% of the traffic goes to {lines}"))
        } else {
            return None;
        };
        let source = (basis == Basis::Measured).then(|| sources::position(Source::RemoteCache) as u32);
        let hottest = lines.rows.first().map_or(String::new(), |line| {
            format!(". The busiest cache line is {} ({})", line.name, line.detail)
        });
        let has_nodes = self.whole.index.machine.nodes.len() > 1;
        let gather = if has_nodes { ", or keep its threads on one node" } else { "" };
        Some(Finding {
            kind: FindingKind::ContendedLines,
            title: "Threads contend for cache lines".into(),
            text: format!("{seen}{hottest}. Moving pages cannot fix that. Pad or shard the data{gather}."),
            basis,
            evidence: Focus { source, ..Focus::default() },
            table: Table::Lines,
            place: Frame::default(),
        })
    }
}
