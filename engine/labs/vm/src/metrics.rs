//! The lab's metrics, of a whole run and of any stretch of one.

use crate::account::Account;
use crate::frame::{Counts, Frame};
use crate::host::MIB;
use crate::run::Run;
use numalab_lab::Direction::{Higher, Lower};
use numalab_lab::{MetricInfo, Metrics, Simulation, metric};
use numalab_model::traffic::tally::Tally;

#[rustfmt::skip]
pub const METRICS: &[MetricInfo] = &[
    metric("runtime_s", ["Time simulated", "Time"], "s", None, "How long the scenario lasts. The VMs never run out of work, so it is the same under every mapper."),
    metric("relative_performance", ["Speed vs alone", "Speed vs alone"], "×", Some(Higher), "How fast a VM runs, as a share of its speed when it has the whole machine to itself. This is the mean over all VMs."),
    metric("worst_performance", ["Slowest VM vs alone", "Slowest VM"], "×", Some(Higher), "The speed of the VM that suffers most, as a share of its speed when it has the machine to itself."),
    metric("overbooked_cores", ["Overbooked cores", "Overbooked cores"], "", Some(Lower), "Cores on which two or more vCPUs must take turns. For a whole run, this is the peak."),
    metric("remaps", ["VM moves", "VM moves"], "", Some(Lower), "How often the mapper has moved vCPUs or memory of a running VM."),
    metric("class_clashes", ["Nodes with incompatible VMs", "Class clashes"], "", Some(Lower), "Nodes whose cache is shared by VMs of classes that should be kept apart, such as a Rabbit and a Devil. For a whole run, this is the peak."),
    metric("sliced_vms", ["VMs split over servers", "Split VMs"], "", Some(Lower), "VMs that are spread over more servers than their size requires. For a whole run, this is the peak."),
    metric("refused_vms", ["Refused VMs", "Refused"], "", Some(Lower), "VMs that arrived when there was no room for them. They do not count in the mean speeds."),
    metric("running_vms", ["Running VMs", "Running"], "", None, "How many VMs are running. For a whole run, this is the peak."),
    metric("overbooking_factor", ["Speed left after overbooking", "After overbooking"], "×", Some(Higher), "The share of their speed that VMs keep when vCPUs take turns on a core. Multiplied by the shares after distance and interference, it gives their speed."),
    metric("distance_factor", ["Speed left after distance", "After distance"], "×", Some(Higher), "The share of their speed that VMs keep when their memory is further away than it would be if they ran alone."),
    metric("interference_factor", ["Speed left after interference", "After interference"], "×", Some(Higher), "The share of their speed that VMs keep when they compete for caches and memory controllers, or are being moved."),
    metric("ipc", ["Instructions per cycle", "Instr. per cycle"], "", Some(Higher), "How much work a vCPU does in each tick of the clock while it has a core, also called IPC. It falls when the vCPU waits for memory."),
    metric("mpki", ["Cache misses per 1,000 instructions", "Cache misses"], "", Some(Lower), "How often a VM has to go past the last-level cache to memory. It rises when other VMs push its data out of that cache."),
    metric("latency_ns", ["Memory latency", "Latency"], "ns", Some(Lower), "The mean time from asking memory for data to having it, including any wait in a queue."),
    metric("local_pct", ["Local requests", "Local"], "%", Some(Higher), "The share of memory requests that are served by the node on which the vCPU runs."),
    metric("off_server_pct", ["Requests to another server", "To other servers"], "%", Some(Lower), "The share of memory requests that go to another server's memory, which is by far the slowest to reach."),
    metric("copied_bytes", ["Memory copied", "Copied"], "bytes", Some(Lower), "Memory that has been copied to another node, to follow a VM whose vCPUs were moved."),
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
