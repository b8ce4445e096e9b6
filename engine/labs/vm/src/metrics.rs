//! The lab's metrics, of a whole run and of any stretch of one.

use crate::account::Account;
use crate::frame::{Counts, Frame};
use crate::host::MIB;
use crate::run::Run;
use numalab_lab::Direction::{Higher, Lower};
use numalab_lab::{MetricInfo, Metrics, metric};
use numalab_model::traffic::tally::Tally;

#[rustfmt::skip]
pub const METRICS: &[MetricInfo] = &[
    metric("runtime_s", ["Time simulated", "Time"], "s", None, "The scenario's duration. VMs have no fixed work, so it is the same under every mapper."),
    metric("relative_performance", ["Performance against solo", "Of solo speed"], "×", Some(Higher), "A VM's instructions over those that it would retire alone on the machine; the mean of the VMs."),
    metric("worst_performance", ["Slowest VM against solo", "Slowest VM"], "×", Some(Higher), "The same, for the VM that fares worst."),
    metric("overbooked_cores", ["Overbooked cores", "Overbooked"], "", Some(Lower), "Cores with more than one vCPU. For a whole run, the most at any time."),
    metric("remaps", ["Remaps", "Remaps"], "", Some(Lower), "How often the mapper has moved any of a running VM's vCPUs or memory."),
    metric("class_clashes", ["Nodes with a class clash", "Clashes"], "", Some(Lower), "Nodes shared by classes that the class matrix keeps apart. For a whole run, the most at any time."),
    metric("sliced_vms", ["Sliced VMs", "Sliced VMs"], "", Some(Lower), "VMs on more servers than they would need alone. For a whole run, the most at any time."),
    metric("refused_vms", ["Refused VMs", "Refused"], "", Some(Lower), "Arrivals for which there was no room. They do not count in the means."),
    metric("running_vms", ["Running VMs", "Running"], "", None, "For a whole run, the most at any time."),
    metric("overbooking_factor", ["Left after overbooking", "Overbooking"], "×", Some(Higher), "The share of their cores that the vCPUs get. The three factors multiply to the performance."),
    metric("distance_factor", ["Left after distance", "Distance"], "×", Some(Higher), "The effect of the longer way to memory, with its queues at links."),
    metric("interference_factor", ["Left after interference", "Interference"], "×", Some(Higher), "The effect of shared and cold caches, queues at controllers, and page copies."),
    metric("ipc", ["Instructions per cycle", "IPC"], "", Some(Higher), "While a vCPU has its core."),
    metric("mpki", ["Misses per 1,000 instructions", "MPKI"], "", Some(Lower), "In the last-level cache."),
    metric("latency_ns", ["Memory latency", "Latency"], "ns", Some(Lower), "The mean of all requests, with their queues."),
    metric("local_pct", ["Local requests", "Local"], "%", Some(Higher), "Served by the node that asks."),
    metric("off_server_pct", ["Requests to another server", "Off server"], "%", Some(Lower), "Those that cross a link between servers."),
    metric("copied_bytes", ["Memory copied", "Copied"], "bytes", Some(Lower), "To follow remapped cores."),
];

/// All but the time.
pub fn frame_keys() -> impl Iterator<Item = &'static str> {
    METRICS[1..].iter().map(|metric| metric.key)
}

pub fn of_frame(frame: &Frame) -> Metrics {
    of_parts(&frame.mean, &frame.total, &frame.traffic, frame.worst, &frame.counts)
}

pub fn of_run(run: &Run) -> Metrics {
    let accounts = || run.vms.iter().map(|vm| &vm.total);
    let worst = accounts().filter_map(|account| Some(account.performance()?.relative)).reduce(f64::min);
    let mut metrics =
        of_parts(&Account::mean(accounts()), &Account::sum(accounts()), &run.traffic, worst, &run.peaks);
    metrics.insert("runtime_s", Some(run.time_s()));
    metrics
}

fn of_parts(
    mean: &Account,
    total: &Account,
    traffic: &Tally,
    worst: Option<f64>,
    counts: &Counts,
) -> Metrics {
    let (mean, total) = (mean.performance(), total.performance());
    Metrics::from([
        ("relative_performance", mean.map(|mean| mean.relative)),
        ("worst_performance", worst),
        ("overbooked_cores", Some(counts.overbooked_cores)),
        ("remaps", Some(counts.remaps)),
        ("class_clashes", Some(counts.clashes)),
        ("sliced_vms", Some(counts.sliced)),
        ("refused_vms", Some(counts.refused)),
        ("running_vms", Some(counts.running)),
        ("overbooking_factor", mean.map(|mean| mean.overbooking)),
        ("distance_factor", mean.map(|mean| mean.distance)),
        ("interference_factor", mean.map(|mean| mean.interference)),
        ("ipc", total.map(|total| total.ipc)),
        ("mpki", total.map(|total| total.mpki)),
        ("latency_ns", traffic.mean_latency_ns()),
        ("local_pct", traffic.local_pct()),
        ("off_server_pct", total.map(|total| total.off_server_pct)),
        ("copied_bytes", Some((counts.copied_mib * MIB).round())),
    ])
}
