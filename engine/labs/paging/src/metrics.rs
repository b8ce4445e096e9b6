//! The lab's metrics, of a whole run and of any stretch of one.

use crate::frame::Frame;
use crate::run::Run;
use crate::work::PAGE_BYTES;
use numalab_base::ratio;
use numalab_lab::Direction::Lower;
use numalab_lab::{Field, MetricInfo, Metrics, metric};

#[rustfmt::skip]
pub const METRICS: &[MetricInfo] = &[
    metric("runtime_s", ["Run time", "Time"], "s", Some(Lower), "How long the work takes. A run that loses pages never finishes, so it has no run time."),
    metric("faults", ["Page faults", "Faults"], "", Some(Lower), "How often the program needed a page that was not in local memory, and fetched it from a server. The first use of a page counts too."),
    metric("write_backs", ["Write-backs", "Write-backs"], "", Some(Lower), "Changed pages that were sent back to the servers. A page is sent when it is evicted, and when its thread waits for the others at a barrier."),
    metric("fault_pct", ["References that fault", "Fault rate"], "%", Some(Lower), "The share of the program's reads and writes that cause a page fault."),
    metric("fault_us", ["Time per fault", "Time per fault"], "µs", Some(Lower), "How long a thread waits for a page on average, including the time to write back the page that it replaces."),
    metric("throughput_gbit", ["Paging throughput", "Throughput"], "Gbit/s", None, "The rate at which pages are fetched and written back. Parity, extra copies and packet headers are not counted."),
    metric("pages_lost", ["Pages lost", "Pages lost"], "pages", Some(Lower), "Pages that are not in local memory and can no longer be read from the servers. Any loss stops the run."),
    metric("remote_bytes_stored", ["Remote memory used", "Bytes stored"], "bytes", Some(Lower), "The memory in use on the servers that still work, including parity, copies and padding."),
    metric("network_bytes", ["Bytes sent over the network", "Bytes sent"], "bytes", Some(Lower), "All traffic over the client's link in both directions, including packet headers and rebuilds."),
    metric("repairs", ["Stripes repaired", "Repairs"], "", None, "Faults in which a piece of the page was missing, and had to be computed from parity."),
    metric("timeouts", ["Timeouts", "Timeouts"], "", Some(Lower), "How often the client gave up waiting for a server's reply."),
    metric("references", ["References", "References"], "", None, "The program's reads and writes of paged memory. They are the same under every policy."),
];

pub fn of_stretch(from: &Frame, to: &Frame) -> [Field; 10] {
    let (before, after) = (&from.counts, &to.counts);
    let faults = after.faults - before.faults;
    let bits = 8.0 * PAGE_BYTES as f64 * (faults + after.write_backs - before.write_backs);
    [
        ("fault_pct", ratio(100.0 * faults, after.references - before.references)),
        ("fault_us", ratio(after.fault_us - before.fault_us, faults)),
        ("throughput_gbit", ratio(bits / 1e3, to.time_us - from.time_us)),
        ("faults", Some(after.faults)),
        ("write_backs", Some(after.write_backs)),
        ("repairs", Some(to.repairs)),
        ("timeouts", Some(to.timeouts)),
        ("network_bytes", Some(to.links[0].bytes + to.links[1].bytes)),
        ("pages_lost", Some(to.pages_lost)),
        ("remote_bytes_stored", Some(to.servers.iter().map(|server| server.stored_bytes).sum())),
    ]
}

/// A run that lost pages has only what it lost and what is left: the counts of its beginning would flatter it.
pub fn of_run(run: &Run) -> Metrics {
    let end = run.frame();
    let mut metrics: Metrics = of_stretch(&Frame::default(), &end).into();
    metrics.extend([("runtime_s", Some(end.time_us / 1e6)), ("references", Some(end.counts.references))]);
    for (key, value) in metrics.iter_mut().filter(|_| run.loss.is_some()) {
        value.take_if(|_| !["pages_lost", "remote_bytes_stored"].contains(key));
    }
    if !run.plan.job.knows_writes {
        metrics.insert("write_backs", None);
    }
    metrics
}
