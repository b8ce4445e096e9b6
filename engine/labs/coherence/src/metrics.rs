//! The lab's metrics, of a whole run and of any stretch of one.

use crate::frame::Frame;
use crate::run::Run;
use numalab_base::ratio;
use numalab_lab::Direction::{Higher, Lower};
use numalab_lab::{MetricInfo, Metrics, metric};

#[rustfmt::skip]
pub const METRICS: &[MetricInfo] = &[
    metric("runtime_s", ["Run time", "Time"], "s", Some(Lower), "Until the work is done."),
    metric("stale_reads", ["Stale reads", "Stale reads"], "", Some(Lower), "Loads that returned a value which a store on another socket had replaced."),
    metric("resolution_failures", ["Resolution failures", "Missed keys"], "", Some(Lower), "Lookups that missed a key which was in the structure all the while."),
    metric("dangling_references", ["Dangling references", "Dangling"], "", Some(Lower), "Pointers followed into memory that had been given back to the allocator."),
    metric("type_inconsistencies", ["Type inconsistencies", "Wrong type"], "", Some(Lower), "Objects read as one thing while they were another."),
    metric("lost_updates", ["Lost updates", "Lost updates"], "", Some(Lower), "Updates that another writer undid without having seen them."),
    metric("max_staleness_s", ["Oldest stale read", "Oldest read"], "s", Some(Lower), "For how long its value had been out of date. Stalled sockets do not count."),
    metric("staleness_bound_s", ["Staleness bound", "Bound"], "s", Some(Lower), "What the scheme promises. A scheme that promises nothing has none."),
    metric("held_back_bytes", ["Memory held back", "Held back"], "bytes", Some(Lower), "Freed, and not yet fit for reuse. For a whole run, the most at any time."),
    metric("throughput_mops", ["Throughput", "Throughput"], "M/s", Some(Higher), "Operations, loads or edges a second, in millions."),
    metric("flushing_pct", ["Time spent flushing", "Flushing"], "%", Some(Lower), "Flushes, write-backs, fences and queues, as a share of the sockets' time. The misses that follow are extra."),
    metric("miss_pct", ["Accesses that miss", "Miss rate"], "%", Some(Lower), "Lines fetched from global memory for each 100 loads and stores."),
    metric("flushes", ["Flush instructions", "Flushes"], "", Some(Lower), "clflush, clflushopt and clwb, a line each."),
    metric("messages", ["Messages", "Messages"], "", Some(Lower), "Those of software, and those of a hardware directory."),
    metric("iterations", ["Iterations", "Iterations"], "", Some(Lower), "Of PageRank, until a whole window of them is quiet."),
    metric("rank_error", ["Error of the ranks", "Rank error"], "", Some(Lower), "The sum of the ranks' distances from the exact ones."),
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
