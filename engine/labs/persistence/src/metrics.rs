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
    metric("runtime_s", ["Run time", "Time"], "s", Some(Lower), "How long the work takes, including any recovery after a crash."),
    metric("recovery_s", ["Recovery time", "Recovery time"], "s", Some(Lower), "How long the database needs to start again after the last crash. If the run has no crash, it is for a crash at the end, in the middle of an update."),
    metric("hottest_line_stores", ["Stores to the most worn line", "Worst wear"], "", Some(Lower), "How often the most written cache line of the device was written. Writing wears NVM out, and this device does not spread its wear."),
    metric("latency_slowdown", ["Slowdown from 160 to 1,280 ns", "On slow NVM"], "×", Some(Lower), "How many times as long the work takes on a device with a latency of 1,280 ns as on one with 160 ns."),
    metric("transactions_per_s", ["Throughput", "Commits/s"], "/s", Some(Higher), "Transactions that commit each second, whether they read or write. Those that are lost in a crash do not count."),
    metric("nvm_stores", ["Stores to the device", "Device stores"], "", Some(Lower), "Cache lines of 64 bytes that were written to the device, because they were flushed or because the cache needed room."),
    metric("nvm_loads", ["Loads from the device", "Device loads"], "", Some(Lower), "Cache lines of 64 bytes that were read from the device, because they were not in the cache."),
    metric("footprint_bytes", ["Space used", "Space used"], "bytes", Some(Lower), "The room that the database takes on the device, including its logs and indexes. For a whole run, this is the peak."),
    metric("data_stores", ["Stores of data", "Data stores"], "", Some(Lower), "Cache lines written to the device that hold the table's rows."),
    metric("log_stores", ["Stores of the log", "Log stores"], "", Some(Lower), "Cache lines written to the device only so that the database can recover: logs, checkpoints and commit records."),
    metric("index_stores", ["Stores of the index", "Index stores"], "", Some(Lower), "Cache lines written to the device that help to find data: trees, Bloom filters and the list of files."),
    metric("flushes", ["Lines flushed", "Flushes"], "", Some(Lower), "Instructions that send one changed cache line towards the device, without waiting for it to arrive."),
    metric("fences", ["Fences", "Fences"], "", Some(Lower), "Instructions that wait until all earlier flushes have arrived. Only then is their data durable."),
    metric("storage_pct", ["Time for storage", "Storage"], "%", None, "The share of time spent reading and writing the table's rows."),
    metric("recovery_pct", ["Time for logging", "Logging"], "%", None, "The share of time spent on logs, checkpoints and commits, and on recovering after a crash."),
    metric("index_pct", ["Time for the index", "Index"], "%", None, "The share of time spent searching and updating trees and Bloom filters."),
    metric("other_pct", ["Time for the rest", "Other"], "%", None, "The share of time spent on compaction, and on the fixed cost of each transaction."),
    metric("acknowledged", ["Commits acknowledged", "Acknowledged"], "", None, "Transactions that changed data, and that the client has been told are durable. No crash may lose one."),
    metric("aborted", ["Aborted for lack of space", "Aborted"], "", Some(Lower), "Transactions that were rolled back because the device was full."),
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
