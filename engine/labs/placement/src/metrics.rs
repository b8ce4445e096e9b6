//! The lab's metrics: the paper's seven, and what a run or a replay adds to them.

use crate::fidelity::ENOUGH_KNOWN_PCT;
use crate::frame::Frame;
use crate::plan::Work;
use crate::run::Run;
use numalab_base::ratio;
use numalab_lab::Direction::{Higher, Lower};
use numalab_lab::{Field, MetricInfo, Metrics, metric};
use numalab_model::machine::Machine;
use numalab_model::traffic::imbalance_pct;

#[rustfmt::skip]
pub const METRICS: &[MetricInfo] = &[
    metric("runtime_s", ["Run time", "Time"], "s", Some(Lower), "How long the program takes to do its work. It is unknown for a trace and for typed requests."),
    metric("latency_ns", ["Memory latency", "Latency"], "ns", Some(Lower), "The mean time from asking memory for data to having it, including any wait in a queue."),
    metric("local_pct", ["Local accesses", "Local"], "%", Some(Higher), "The share of memory requests that are served by the node on which the thread runs."),
    metric("controller_imbalance_pct", ["Controller imbalance", "Load imbalance"], "%", Some(Lower), "How unevenly the nodes' memory controllers are loaded. 0% is even, and all load on one of four nodes gives 173%. It is the standard deviation of their load as a share of the mean."),
    metric("link_usage_pct", ["Link usage", "Link usage"], "%", None, "The share of a link's bandwidth that is in use, averaged over all links."),
    metric("link_imbalance_pct", ["Link imbalance", "Link imbalance"], "%", Some(Lower), "How unevenly the links are loaded. 0% is even. It is the standard deviation of their usage as a share of the mean."),
    metric("mpki", ["Cache misses per 1,000 instructions", "Cache misses"], "", None, "How often the program has to go past the last-level cache to memory. Placement does not change this."),
    metric("ipc", ["Instructions per cycle", "Instr. per cycle"], "", Some(Higher), "How much work a core does in each tick of its clock, also called IPC. It falls when threads wait for memory."),
    metric("migrations", ["Page migrations", "Pages moved"], "pages", None, "How many pages the kernel has moved from one node to another. Copies are not counted."),
    metric("stall_s", ["Memory stall", "Memory stall"], "s", Some(Lower), "The time that threads spend waiting for memory or for the policy's own work, added up over all threads."),
    metric("known_home_pct", ["Traffic with a known node", "Known node"], "%", None, "The share of the replayed traffic for which the trace shows which node held the page."),
    metric("page_imbalance_pct", ["Page imbalance", "Page imbalance"], "%", None, "How unevenly the pages are spread over the nodes. 0% is even. It is the standard deviation of their memory in use as a share of the mean."),
    metric("latency_cycles", ["Memory latency in cycles", "Latency in cycles"], "cycles", Some(Lower), "The mean time of a memory request, counted in ticks of the processor's clock."),
];

/// Whether requests take time and load stations; page faults do neither.
pub fn is_timed(work: &Work) -> bool {
    work.recording().is_none_or(|recording| !recording.is_faults())
}

pub fn of_frame(frame: &Frame, machine: &Machine, timed: bool) -> [Field; 11] {
    let traffic = Some(&frame.traffic).filter(|traffic| timed && traffic.requests > 0.0);
    let latency_ns = traffic.and_then(|traffic| traffic.mean_latency_ns());
    [
        ("latency_ns", latency_ns),
        ("latency_cycles", latency_ns.map(|ns| ns * machine.spec.clock_ghz)),
        ("local_pct", frame.traffic.local_pct()),
        ("controller_imbalance_pct", traffic.and_then(|traffic| traffic.controller_imbalance_pct(machine))),
        ("link_usage_pct", traffic.and_then(|traffic| traffic.link_usage_pct(machine))),
        ("link_imbalance_pct", traffic.and_then(|traffic| traffic.link_imbalance_pct(machine))),
        ("mpki", ratio(1000.0 * frame.traffic.requests, frame.instructions)),
        ("ipc", ratio(frame.instructions, frame.cycles)),
        ("migrations", Some(frame.migrations)),
        (
            "page_imbalance_pct",
            imbalance_pct(machine.memory_nodes().map(|node| workload_bytes(frame, machine, node))),
        ),
        ("progress_pct", Some(100.0 * frame.progress)),
    ]
}

pub fn workload_bytes(frame: &Frame, machine: &Machine, node: usize) -> f64 {
    frame.used_bytes[node].saturating_sub(machine.nodes[node].reserved_bytes) as f64
}

/// A run that failed has no figures: those of its beginning would flatter it.
pub fn of_run(run: &Run) -> Metrics {
    let (total, actions, first) = (&run.total, &run.kernel.actions, &run.plan.periods[0]);
    let (timed, recording) = (is_timed(&first.work), first.work.recording());
    let mut metrics: Metrics = of_frame(total, &first.machine, timed).into();
    metrics.remove("progress_pct");
    let requests = if timed { total.traffic.requests } else { 0.0 };
    let range = |end: usize| ratio(total.latency_range_ns[end], requests).filter(|_| recording.is_some());
    let placed = ratio(100.0 * total.traffic.requests, total.traffic.requests + total.unplaced_requests);
    metrics.extend([
        ("runtime_s", recording.is_none().then_some(total.traffic.time_s)),
        ("stall_s", (requests > 0.0).then(|| total.time.stall())),
        (
            "kernel_pct",
            ratio(100.0 * total.time.kernel, total.time.running()).filter(|_| recording.is_none()),
        ),
        ("latency_low_ns", range(0)),
        ("latency_high_ns", range(1)),
        ("known_home_pct", placed.filter(|_| recording.is_some())),
        ("replications", Some(actions.replications)),
        ("collapses", Some(actions.collapses)),
        ("hint_faults", Some(actions.hint_faults)),
        ("thread_moves", Some(actions.thread_moves)),
    ]);
    metrics.extend(unknowable(run, placed).into_iter().map(|key| (key, None)));
    if run.failure.is_some() {
        metrics.values_mut().for_each(|value| *value = None);
    }
    metrics
}

/// The keys whose values would only seem to be known.
fn unknowable(run: &Run, placed_pct: Option<f64>) -> Vec<&'static str> {
    let first = &run.plan.periods[0];
    if first.work.is_typed() {
        // Their pace is set, and no instructions come between them.
        return vec!["runtime_s", "link_usage_pct", "link_imbalance_pct", "kernel_pct"];
    }
    let (Some(recording), Some(fidelity)) = (first.work.recording(), first.work.fidelity()) else {
        return Vec::new();
    };
    let (recorded, actions) =
        (run.policy_basis().is_some(), ["replications", "collapses", "hint_faults", "thread_moves"]);
    // A policy that acts on use cannot act on a trace that shows none.
    let starved = first.policy.entry.adaptive && recording.scored_samples == 0;
    let partly_placed = placed_pct.is_some_and(|pct| pct < ENOUGH_KNOWN_PCT);
    let mut keys = Vec::new();
    // The recording shows where pages were, not what the kernel did to put them there.
    keys.extend(actions.into_iter().filter(|_| recorded || starved));
    keys.extend((starved || recorded && recording.measured_homes.is_empty()).then_some("migrations"));
    keys.extend((partly_placed || !fidelity.load_known).then_some("stall_s"));
    let of_the_whole =
        ["controller_imbalance_pct", "link_usage_pct", "link_imbalance_pct", "page_imbalance_pct"];
    keys.extend(of_the_whole.into_iter().filter(|_| partly_placed));
    keys
}
