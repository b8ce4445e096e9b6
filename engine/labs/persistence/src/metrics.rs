//! The lab's metrics, of a whole run and of any stretch of one.

use crate::nvm::Reach;
use crate::run::{Frame, Run};
use numalab_base::ratio;
use numalab_lab::Direction::{Higher, Lower};
use numalab_lab::{MetricInfo, Metrics, metric};

/// The paper's three.
pub const LATENCIES_NS: [f64; 3] = [160.0, 320.0, 1280.0];
/// These come first, and frames do not have them.
const OF_WHOLE_RUNS: usize = 4;

#[rustfmt::skip]
pub const METRICS: &[MetricInfo] = &[
    metric("runtime_s", ["Run time", "Time"], "s", Some(Lower), "Until the work is done, with any recovery."),
    metric("recovery_s", ["Recovery time", "Recovery"], "s", Some(Lower), "After the last crash; without one, if the power failed at the end, in the middle of an update."),
    metric("hottest_line_stores", ["Stores to the most worn line", "Worst wear"], "", Some(Lower), "The device is taken not to level its wear."),
    metric("latency_slowdown", ["Slowdown from 160 to 1,280 ns", "Latency cost"], "×", Some(Lower), "The time that the same work takes on the paper's slowest device, over that on its fastest."),
    metric("transactions_per_s", ["Throughput", "Commits/s"], "/s", Some(Higher), "Commits a second, of those that read and those that write, less those that a crash takes."),
    metric("nvm_stores", ["Stores to the device", "NVM stores"], "", Some(Lower), "Lines written back, by a flush or an eviction."),
    metric("nvm_loads", ["Loads from the device", "NVM loads"], "", Some(Lower), "Lines that missed the cache."),
    metric("footprint_bytes", ["Footprint", "Footprint"], "bytes", Some(Lower), "All blocks and files. For a whole run, the most at any time."),
    metric("data_stores", ["Stores of data", "Data stores"], "", Some(Lower), "Tuples, leaf pages, memtables and runs."),
    metric("log_stores", ["Stores of the log", "Log stores"], "", Some(Lower), "Logs, checkpoints and the root block."),
    metric("index_stores", ["Stores of the index", "Index stores"], "", Some(Lower), "Trees, filters and the file table."),
    metric("flushes", ["Lines flushed", "Flushes"], "", Some(Lower), "Flush instructions, a line each."),
    metric("fences", ["Fences", "Fences"], "", Some(Lower), "Each waits for the flushes before it."),
    metric("storage_pct", ["Time for storage", "Storage"], "%", None, "Reading and writing data, through the allocator or the file system."),
    metric("recovery_pct", ["Time for logging", "Logging"], "%", None, "Logs, checkpoints and commits, and recovering after a crash."),
    metric("index_pct", ["Time for the index", "Index"], "%", None, "Searching and changing trees and filters."),
    metric("other_pct", ["Time for the rest", "Other"], "%", None, "Compaction, and what a transaction costs apart from storage."),
    metric("acknowledged", ["Commits acknowledged", "Confirmed"], "", None, "Of transactions that write. No crash may lose one."),
    metric("aborted", ["Aborted for want of room", "Aborted"], "", Some(Lower), "Transactions that found the device full."),
];

pub fn frame_keys() -> impl Iterator<Item = &'static str> {
    METRICS[OF_WHOLE_RUNS..].iter().map(|metric| metric.key)
}

/// Throughput over the stretch, and otherwise what stands at its end.
pub fn of_stretch(from: &Frame, to: &Frame) -> Metrics {
    let counts = &to.counts;
    let share = |duty: usize| ratio(100.0 * counts.time_ns[duty], counts.now_ns());
    let whole = |count: f64| Some(count.round());
    Metrics::from([
        (
            "transactions_per_s",
            ratio(
                1e9 * (counts.transactions - from.counts.transactions).max(0.0),
                counts.now_ns() - from.counts.now_ns(),
            ),
        ),
        ("nvm_stores", whole(counts.stores.iter().sum())),
        ("nvm_loads", whole(counts.loads.iter().sum())),
        ("footprint_bytes", Some(to.footprint_bytes)),
        ("data_stores", whole(counts.stores[0])),
        ("log_stores", whole(counts.stores[1])),
        ("index_stores", whole(counts.stores[2])),
        ("flushes", whole(counts.flushes)),
        ("fences", whole(counts.fences)),
        ("storage_pct", share(0)),
        ("recovery_pct", share(1)),
        ("index_pct", share(2)),
        ("other_pct", share(3)),
        ("acknowledged", Some(counts.acknowledged)),
        ("aborted", Some(counts.refused)),
    ])
}

/// A run that stopped short has no times.
pub fn of_run(run: &Run) -> Metrics {
    let (nvm, counts) = (&run.database.nvm, run.counts);
    let mut metrics = of_stretch(
        &Frame::default(),
        &Frame { counts, footprint_bytes: nvm.peak_bytes as f64, ..Frame::default() },
    );
    let time_at_ns = |device_ns: f64| counts.time_at_ns(&Reach { device_ns, ..nvm.setting.reach });
    let timed = |value: Option<f64>| value.filter(|_| run.failure.is_none());
    metrics.extend([
        ("runtime_s", timed(Some(counts.now_ns() / 1e9))),
        ("transactions_per_s", timed(metrics["transactions_per_s"])),
        ("recovery_s", run.recovery_s),
        (
            "hottest_line_stores",
            Some(nvm.memory.wear_by_page().flatten().max().map_or(0.0, |&most| most.into())),
        ),
        ("latency_slowdown", timed(ratio(time_at_ns(LATENCIES_NS[2]), time_at_ns(LATENCIES_NS[0])))),
    ]);
    metrics
}
