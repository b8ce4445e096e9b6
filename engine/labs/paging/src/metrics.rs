//! The lab's metrics, of a whole run and of any stretch of one.

use crate::frame::Frame;
use crate::run::Run;
use crate::work::PAGE_BYTES;
use numalab_base::ratio;
use numalab_lab::Direction::Lower;
use numalab_lab::{Field, MetricInfo, Metrics, metric};

#[rustfmt::skip]
pub const METRICS: &[MetricInfo] = &[
    metric("runtime_s", ["Run time", "Time"], "s", Some(Lower), "Until the work is done. A run that loses pages has none."),
    metric("faults", ["Page faults", "Faults"], "", Some(Lower), "Pages fetched from the rack, first touches included."),
    metric("write_backs", ["Write-backs", "Write-backs"], "", Some(Lower), "Dirty pages sent to the rack: victims, and with several threads all at each barrier."),
    metric("fault_pct", ["References that fault", "Fault rate"], "%", Some(Lower), "Faults for each 100 references."),
    metric("fault_us", ["Time per fault", "Per fault"], "µs", Some(Lower), "Mean wait of a thread, the write-back of its victim included."),
    metric("throughput_gbit", ["Paging throughput", "Throughput"], "Gbit/s", None, "Whole pages fetched and written back, without parity, copies or headers."),
    metric("pages_lost", ["Pages lost", "Lost"], "pages", Some(Lower), "Neither in a frame nor readable from the rack. Any loss stops the run."),
    metric("remote_bytes_stored", ["Remote memory used", "Stored"], "bytes", Some(Lower), "On the working servers, with parity, copies and padding."),
    metric("network_bytes", ["Bytes on the wire", "Sent"], "bytes", Some(Lower), "Over the client's link, both ways, with headers and rebuilds."),
    metric("repairs", ["Stripes repaired", "Repairs"], "", None, "Faults whose page was completed from parity."),
    metric("timeouts", ["Timeouts", "Timeouts"], "", Some(Lower), "Times that the client gave up waiting for a server."),
    metric("references", ["References", "References"], "", None, "Reads and writes of paged memory. No policy changes them."),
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
