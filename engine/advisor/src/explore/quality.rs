//! What a trace can and cannot tell.

use super::index::Index;
use crate::explore::views::{Ability, Fact};
use numalab_base::Basis::{Inferred, Measured, Modelled, Unknown};
use numalab_base::{prose, ratio};
use numalab_lab::scenario::file_keys::TraceThreads;
use numalab_model::trace::site::Site;
use numalab_model::trace::{Inspection, Source};
use numalab_model::workload::recording::Recording;
use numalab_placement::held;

pub fn facts(index: &Index, inspection: &Inspection, anonymous: bool) -> Vec<Fact> {
    let (recording, trace) = (&index.recording, &index.recording.trace);
    let (samples, capture) = (index.samples as f64, &trace.capture);
    let share = |count: usize| prose::percent(100.0 * count as f64 / samples);
    let home_basis = match (index.basis, recording.home_basis()) {
        (Unknown, Measured) => Measured,
        (Unknown | Modelled, _) => Inferred,
        (basis, _) => basis,
    };
    // Homes that follow from threads on assumed nodes are not known.
    let with_home = if index.basis == Modelled { 0 } else { index.with_home };
    let held_basis = if index.spec.resident_gib.is_some() { Measured } else { Inferred };
    let (mut facts, timer) = (Vec::new(), capture.timer.as_ref());
    let mut add = |label, value: Option<String>, basis, meaning: Option<&'static str>| {
        let (value, basis) = value.map_or(("unknown".into(), Unknown), |value| (value, basis));
        facts.push(Fact { label, value, basis, meaning });
    };
    let nodes = prose::counted(index.machine.nodes.len() as f64, "node");
    match index.spec.threads {
        TraceThreads::Recorded => add("Machine", Some(nodes), Measured, None),
        TraceThreads::Spread => {
            add("Machine", Some(format!("a stand-in with {nodes}")), Modelled, Some(meanings::STAND_IN))
        }
    }
    add("Events", Some(events(recording, anonymous)), Measured, Some(meanings::EVENTS));
    // A tick of the timer gives an address for each array of its loop.
    let noun = if timer.is_some() { "Addresses" } else { "Samples" };
    add(noun, Some(prose::whole(samples)), Measured, Some(meanings::SAMPLES));
    add("Duration", trace.timed.then(|| prose::duration(recording.duration_s())), trace.time_basis(), None);
    add(
        "Lost samples",
        capture.lost_samples.map(|lost| lost_samples(lost, inspection)),
        Measured,
        Some(meanings::LOST),
    );
    if let Some(timer) = timer {
        let share = |time_ns: f64| ratio(100.0 * time_ns, timer.sampled_ns).map(prose::percent);
        add("CPU time at a known address", share(timer.addressed_ns), Measured, Some(meanings::ADDRESSED));
        add("CPU time at an unknown address", share(timer.lost_ns), Measured, Some(meanings::UNADDRESSED));
        add("CPU time on large data", share(timer.beyond_cache_ns), Inferred, Some(meanings::LARGE_DATA));
    } else if !recording.is_faults() {
        let threshold = capture.threshold_cycles.map(|cycles| format!("{cycles} cycles"));
        add("Latency threshold", threshold, Measured, Some(meanings::THRESHOLD));
    }
    if trace.is_portable() {
        let known = prose::percent(100.0 * recording.first_touch_share);
        add("Memory with a known first touch", Some(known), Measured, Some(meanings::FIRST_TOUCH));
    }
    if timer.is_none() {
        add("Samples with a known CPU", Some(share(index.with_cpu)), Measured, None);
    }
    if !trace.is_elsewhere {
        add("Samples with a known node", Some(share(with_home)), home_basis, Some(meanings::KNOWN_NODE));
    }
    add("Memory in use", Some(memory_in_use(index)), held_basis, Some(meanings::IN_USE));
    facts
}

fn events(recording: &Recording, anonymous: bool) -> String {
    let capture = &recording.trace.capture;
    if capture.timer.is_some() {
        "CPU time, on a timer".into()
    } else if !capture.events.is_empty() && !anonymous {
        capture.events.join(", ")
    } else if recording.is_faults() {
        "page faults".into()
    } else {
        "memory accesses".into()
    }
}

fn lost_samples(lost: u64, inspection: &Inspection) -> String {
    let (lost, kept) = (lost as f64, inspection.samples.unwrap_or(0) as f64);
    match lost {
        0.0 => "none".into(),
        _ => format!("{} ({})", prose::whole(lost), prose::percent(100.0 * lost / (lost + kept))),
    }
}

fn memory_in_use(index: &Index) -> String {
    let held = held::weighed(&index.recording, &index.spec).0;
    match (prose::bytes(held.least_bytes), held.most_bytes.map(prose::bytes)) {
        (least, None) => format!("{least} or more"),
        (least, Some(most)) if least == most => least,
        (least, Some(most)) => format!("{least} to {most}"),
    }
}

/// Of the facts whose labels cannot say it all.
mod meanings {
    pub const STAND_IN: &str = "The figures are for this machine, and not for the host that recorded the trace. To use your own server, add its numactl -H output.";
    pub const EVENTS: &str = "What was sampled. perf's names for hardware events are shown as they are.";
    pub const SAMPLES: &str =
        "How many accesses or faults the trace holds. Each usually stands for many that were not sampled.";
    pub const LOST: &str = "Samples that the kernel dropped while recording, because its buffer was full.";
    pub const THRESHOLD: &str = "The CPU sampled only loads that took longer than this.";
    pub const ADDRESSED: &str =
        "The share of the sampled CPU time in which numalab could work out which data the code was using.";
    pub const UNADDRESSED: &str = "The share of the sampled CPU time in which the code used memory, but numalab could not work out the address.";
    pub const LARGE_DATA: &str = "The share of the sampled CPU time spent on data that is too large for the cache. Only this counts as memory traffic.";
    pub const FIRST_TOUCH: &str = "By default, Linux puts a page on the node of the thread that touches it first. This is the share of the memory for which the trace shows that thread.";
    pub const KNOWN_NODE: &str = "The share of the samples for which it is known which node held the page.";
    pub const IN_USE: &str = "How much memory the traced programs hold. Samples miss some pages, so this can be a range. Add the output of numastat -p to narrow it.";
}

pub fn abilities(index: &Index) -> Vec<Ability> {
    let (recording, fidelity) = (&index.recording, index.fidelity);
    let is_located = matches!(index.basis, Measured | Inferred);
    let abilities = [
        (is_located, "the traffic between nodes"),
        (index.bandwidth_basis() != Unknown, "bandwidth"),
        (recording.timed_samples > 0, "memory latency"),
        (index.knows_writes, "which accesses are reads and which are writes"),
        (fidelity.first_touches_known, "which thread first touched a page"),
        (fidelity.can_compare(is_located), "how another policy would perform"),
    ];
    abilities.into_iter().map(|(able, text)| Ability { able, text }).collect()
}

/// Beyond those of the replay.
pub fn assumptions(index: &Index) -> Vec<String> {
    let (spec, trace) = (&index.machine.spec, &index.recording.trace);
    let notes = [
        trace.is_simulated().then(|| "This trace is simulated. The model wrote it, so nothing in it was measured on hardware.".into()),
        (index.basis == Modelled).then(|| "Each page is assumed to be on the node of the thread that first touched it.".into()),
        (trace.mappings.is_empty() && trace.timed).then(|| {
            "The file does not list the program's memory mappings. So nearby addresses are grouped, and shared memory counts once for each process. A perf.data file lists them.".into()
        }),
        (!index.has_traffic).then(|| "Every sampled access was served by a cache, so the figures count cache hits.".into()),
        trace.samples.iter().take(100_000).any(|sample| sample.latency_cycles > 0).then(|| {
            format!("The trace gives latencies in CPU cycles. They are converted to time at a clock speed of {} GHz. To change that, set the machine's `clock_ghz`.", spec.clock_ghz)
        }),
        load_note(index),
        index.has_huge_faults.then(|| "Faults are weighted by page size: a fault on a 2 MiB page counts as 512 faults on 4 KiB pages.".into()),
        trace.samples.iter().take(100_000).any(|sample| sample.source == Source::UnsourcedStore).then(|| {
            "For most stores, the hardware does not say whether a cache or memory served them. They are used to find shared pages and the pages' nodes, but do not count as memory traffic.".into()
        }),
        index.fidelity.anchored.then(|| {
            "The model's latencies are fitted to those in the trace. Where the trace shows queueing, its bandwidths are fitted too.".into()
        }),
    ];
    notes.into_iter().flatten().collect()
}

/// What would give the busiest code its lines.
pub fn unnamed_code(index: &Index) -> Option<String> {
    let Site { frame, place } = &index.code.sites[index.code.usage().main_site()? as usize];
    let is_resolved = |name: &str| {
        index.recording.trace.code.binaries.iter().any(|own| own.name() == name && own.is_resolved)
    };
    Some(match place {
        _ if frame.line.is_some() => return None,
        // Such as `[vdso]`, which has no file.
        Some((name, _)) if name.starts_with('[') => return None,
        Some((name, _)) if name.starts_with("perf-") => "The busiest code was generated at run time, so it has no names. Have the runtime write a perf map file (perf-PID.map), and add that file.".into(),
        Some((name, _)) if !is_resolved(name) => "The busiest code has no names, because its binary was not found. Drop the binary on the app, or pass its folder with `--symbols`.".into(),
        Some((name, _)) if name.contains(".so") => "The busiest code is in a library without line numbers. Look for where your program calls that library.".into(),
        _ => "The busiest code has no line numbers. Build it with `-g`, or add its debug information.".into(),
    })
}

/// Where the bandwidth comes from, or why there is none.
fn load_note(index: &Index) -> Option<String> {
    let trace = &index.recording.trace;
    if let Some(timer) = &trace.capture.timer {
        return Some(format!(
            "The samples measure CPU time, not cache misses. An access counts as traffic if its data does not fit in a cache of {}. Bandwidth is inferred from how fast loops advance through their arrays, or else from the time spent. It may be off by a factor of {:.1}.",
            prose::bytes(timer.cache_bytes as f64),
            timer.uncertainty()
        ));
    }
    match index.bandwidth_basis() {
        Measured => Some(
            "Bandwidth is the number of samples × the sampling period × 64 bytes. Prefetches and write-backs are not sampled, so the real bandwidth is higher.".into(),
        ),
        Inferred => Some(format!(
            "Bandwidth is inferred, not measured: the sampled traffic is multiplied by {:.1}. By default, that is the factor at which this machine's memory controllers would cause the latencies in the trace. To choose another, use `--set trace.scale=N`.",
            index.spec.scale
        )),
        _ => (trace.weighted && !trace.counts_accesses()).then(|| {
            "The sampling period of this event does not count accesses, so bandwidth is unknown. Memory stall is estimated from the period, and may be too low.".into()
        }),
    }
}
