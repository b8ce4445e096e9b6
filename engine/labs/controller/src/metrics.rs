//! The lab's metrics. Each covers the run from its start.

use crate::request::LINE_BYTES;
use crate::system::System;
use numalab_base::ratio;
use numalab_lab::Direction::{Higher, Lower};
use numalab_lab::{MetricInfo, metric};

#[rustfmt::skip]
pub const METRICS: &[MetricInfo] = &[
    metric("runtime_s", ["Run time", "Time"], "s", Some(Lower), "Until the last request's data has passed. Programs run for a fixed time instead."),
    metric("cycles", ["Memory clocks", "Clocks"], "", Some(Lower), "The run time in clocks of the channel."),
    metric("max_slowdown", ["Maximum slowdown", "Slowest"], "×", Some(Lower), "A slowdown is a program's speed alone over its speed among the others. The largest one measures unfairness."),
    metric("mean_slowdown", ["Mean slowdown", "Average"], "×", Some(Lower), "The programs' slowdowns, averaged. Variants are ranked by it."),
    metric("weighted_speedup", ["Weighted speed-up", "Work done"], "", Some(Higher), "Each program's speed as a share of its speed alone, summed. It measures the work done."),
    metric("harmonic_speedup", ["Harmonic speed-up", "Harmonic"], "", Some(Higher), "One over the mean slowdown. It rewards both speed and fairness."),
    metric("row_hit_pct", ["Row hits", "Row hits"], "%", Some(Higher), "Requests that found their row already open."),
    metric("write_row_hit_pct", ["Row hits of writes", "Write hits"], "%", Some(Higher), "Writes that found their row already open."),
    metric("latency_ns", ["Read latency", "Latency"], "ns", Some(Lower), "The mean time from a read's entering the queue to the end of its data."),
    metric("bandwidth_gbps", ["Bandwidth", "Bandwidth"], "GB/s", Some(Higher), "The data that the channel carried."),
    metric("turnarounds", ["Bus turnarounds", "Turnarounds"], "", Some(Lower), "Changes between reading and writing. Each leaves the data bus idle for a while."),
    metric("requests", ["Requests served", "Requests"], "", None, "Reads and writes that the controller has served."),
    metric("activates", ["Rows opened", "Activates"], "", None, "Each activate command copies a row into its bank's row buffer."),
    metric("refreshes", ["Refreshes", "Refreshes"], "", None, "Pauses in which a rank recharges some of its rows."),
    metric("cache_hit_pct", ["Cache hits", "Cache hits"], "%", Some(Higher), "Requests whose line was in the last-level cache."),
    metric("tag_lookups", ["Tag lookups per request", "Lookups"], "", Some(Lower), "Searches of the cache's tags, including those for write-backs."),
    metric("fast_read_pct", ["Fast row reads", "Fast reads"], "%", Some(Higher), "Activates that read only the high bits of phase-change cells."),
    metric("flit_latency_ns", ["Flit latency", "Flit latency"], "ns", Some(Lower), "The mean time from sending a flit to its arrival."),
    metric("worst_flit_ns", ["Slowest flit", "Slowest flit"], "ns", Some(Lower), "The longest time that a flit took."),
    metric("deflections", ["Deflections", "Deflections"], "", Some(Lower), "Times that a flit found a bridge full and stayed on its ring."),
];

/// In the order of [`METRICS`].
#[derive(Clone, Copy)]
pub struct Figures(pub [Option<f64>; METRICS.len()]);

impl Figures {
    pub fn keyed(self) -> impl Iterator<Item = (&'static str, Option<f64>)> {
        METRICS.iter().map(|metric| metric.key).zip(self.0)
    }
}

pub fn percent(part: u64, whole: u64) -> Option<f64> {
    ratio(100.0 * part as f64, whole as f64)
}

pub fn latency_ns(system: &System) -> Option<f64> {
    ratio(
        system.channel().timing.ns(system.tally.read_clocks as f64),
        system.tally.by_direction[0].requests as f64,
    )
}

pub fn so_far(system: &System, seconds: f64, slowdowns: Vec<Option<f64>>) -> Figures {
    let System { tally, cache, rings, now, .. } = system;
    let (channel, [reads, writes]) = (system.channel(), tally.by_direction);
    let ns = |clocks: u64| channel.timing.ns(clocks as f64);
    let slowdowns = slowdowns.into_iter().collect::<Option<Vec<f64>>>().filter(|all| !all.is_empty());
    let (slowdowns, flits) = (slowdowns.as_ref(), rings.as_ref().map(|rings| rings.layout.tally));
    let served = reads.requests + writes.requests;
    Figures([
        Some(seconds),
        Some(*now as f64),
        slowdowns.and_then(|all| all.iter().copied().reduce(f64::max)),
        slowdowns.and_then(|all| ratio(all.iter().sum(), all.len() as f64)),
        slowdowns.and_then(|all| all.iter().map(|&slowdown| ratio(1.0, slowdown)).sum()),
        slowdowns.and_then(|all| ratio(all.len() as f64, all.iter().sum())),
        percent(reads.hits + writes.hits, served),
        percent(writes.hits, writes.requests),
        latency_ns(system),
        ratio((served * LINE_BYTES) as f64, ns(*now)),
        Some(tally.turnarounds as f64),
        Some((served + tally.forwarded) as f64),
        Some(tally.activates as f64),
        Some(tally.refreshes as f64),
        cache.as_ref().and_then(|cache| percent(cache.hits, cache.accesses)),
        cache.as_ref().and_then(|cache| ratio(cache.lookups as f64, cache.accesses as f64)),
        system.pages.as_ref().and_then(|_| percent(tally.fast_activates, tally.activates)),
        flits.and_then(|flits| ratio(ns(flits.clocks), flits.arrived as f64)),
        flits.filter(|flits| flits.arrived > 0).map(|flits| ns(flits.longest)),
        flits.map(|flits| flits.deflections as f64),
    ])
}
