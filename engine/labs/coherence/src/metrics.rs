//! The lab's metrics, of a whole run and of any stretch of one.

use crate::frame::Frame;
use crate::run::Run;
use numalab_base::ratio;
use numalab_lab::Direction::{Higher, Lower};
use numalab_lab::{MetricInfo, Metrics, Simulation, metric};

#[rustfmt::skip]
pub const METRICS: &[MetricInfo] = &[
    metric("runtime_s", ["Run time", "Time"], "s", Some(Lower), "How long the work takes from start to end."),
    metric("stale_reads", ["Stale reads", "Stale reads"], "", Some(Lower), "Reads that returned an old value from the cache, after another socket had written a new one."),
    metric("resolution_failures", ["Missed keys", "Missed keys"], "", Some(Lower), "Lookups that did not find a key, although it was in the structure the whole time."),
    metric("dangling_references", ["Dangling references", "Dangling references"], "", Some(Lower), "How often a thread followed a pointer into memory that had already been freed for reuse."),
    metric("type_inconsistencies", ["Reads of the wrong type", "Wrong type"], "", Some(Lower), "How often a thread read memory as one kind of object while it held another."),
    metric("lost_updates", ["Lost updates", "Lost updates"], "", Some(Lower), "Updates that vanished, because another writer overwrote them without having seen them."),
    metric("max_staleness_s", ["Oldest stale read", "Oldest stale read"], "s", Some(Lower), "The longest time for which a value had been out of date when it was read. Reads on a stalled socket do not count."),
    metric("staleness_bound_s", ["Staleness bound", "Staleness bound"], "s", Some(Lower), "The scheme promises that no read is more out of date than this. Some schemes promise nothing."),
    metric("held_back_bytes", ["Memory held back", "Held back"], "bytes", Some(Lower), "Memory that has been freed but cannot be reused yet, because a reader or a cache may still point to it. For a whole run, this is the peak."),
    metric("throughput_mops", ["Throughput", "Throughput"], "M/s", Some(Higher), "How many operations, loads or graph edges are handled each second. M/s is millions a second."),
    metric("flushing_pct", ["Time spent flushing", "Time flushing"], "%", Some(Lower), "The share of the sockets' time that goes to dropping cache lines and writing them back. It does not include the cache misses that follow."),
    metric("miss_pct", ["Accesses that miss", "Cache misses"], "%", Some(Lower), "The share of loads and stores that have to fetch their cache line from global memory."),
    metric("flushes", ["Flush instructions", "Flushes"], "", Some(Lower), "How many times a cache line was dropped or written back on purpose, with clflush, clflushopt or clwb."),
    metric("messages", ["Messages", "Messages"], "", Some(Lower), "Messages between sockets, whether the program sends them or the coherence hardware does."),
    metric("iterations", ["Iterations", "Iterations"], "", Some(Lower), "How many rounds PageRank has made over the graph. It stops when the ranks no longer change."),
    metric("rank_error", ["Error of the ranks", "Rank error"], "", Some(Lower), "How far the computed ranks are from the exact ones, added up over all vertices. 0 is exact."),
];

/// All but the run time.
pub fn frame_keys() -> impl Iterator<Item = &'static str> {
    METRICS[1..].iter().map(|metric| metric.key)
}

/// Three rates over the stretch, and otherwise what stands at its end.
pub fn of_stretch(from: &Frame, to: &Frame) -> Metrics {
    let (found, span_ns) = (&to.findings, to.time_ns - from.time_ns);
    let gain = |total: &dyn Fn(&Frame) -> f64| total(to) - total(from);
    let flushing_ns = gain(&|frame| frame.sockets.iter().map(|counts| counts.flushing_ns).sum());
    let busy_ns = gain(&|frame| frame.findings.busy_ns.unwrap_or(frame.time_ns * frame.sockets.len() as f64));
    let accesses = gain(&|frame| frame.total(|counts| counts.loads + counts.stores));
    let throughput = ratio(1e3 * gain(&|frame| frame.findings.operations), span_ns);
    let timed = |value: Option<f64>| value.filter(|_| !found.untimed);
    let metrics = [
        ("stale_reads", Some(to.total(|counts| counts.stale_reads))),
        ("resolution_failures", found.resolution_failures),
        ("dangling_references", found.dangling_references),
        ("type_inconsistencies", found.type_inconsistencies),
        ("lost_updates", found.lost_updates),
        ("max_staleness_s", Some(to.max_age_ns / 1e9)),
        ("staleness_bound_s", found.staleness_bound_ns.map(|ns| ns / 1e9)),
        ("held_back_bytes", found.held_back_bytes),
        ("throughput_mops", timed(throughput).filter(|_| !found.paced_by_trace)),
        ("flushing_pct", timed(ratio(100.0 * flushing_ns, busy_ns)).map(|pct| pct.min(100.0))),
        ("miss_pct", ratio(100.0 * gain(&|frame| frame.total(|counts| counts.misses)), accesses)),
        ("flushes", Some(to.total(|counts| counts.flushes))),
        ("messages", Some(to.messages)),
        ("iterations", found.iterations),
        ("rank_error", found.rank_error),
    ];
    metrics.into_iter().map(|(key, value)| (key, value.filter(|_| !found.writes_unknown))).collect()
}

/// A run that stopped short has no run time, and nor has a trace.
pub fn of_run(run: &Run) -> Metrics {
    let end = run.frame();
    let mut metrics = of_stretch(&Frame::default(), &end);
    let is_timed = run.failure().is_none() && !end.findings.paced_by_trace;
    metrics.insert("runtime_s", Some(end.time_ns / 1e9).filter(|_| is_timed));
    metrics.insert("held_back_bytes", run.most_held_back_bytes);
    metrics
}

/// What runs are ranked by: the time of the whole work where it goes on until it converges, and otherwise
/// that of one operation.
pub fn cost(metric: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    let (runtime_s, throughput) = (metric("runtime_s")?, metric("throughput_mops")?);
    if metric("iterations").is_some() { Some(runtime_s) } else { ratio(1.0, throughput) }
}
