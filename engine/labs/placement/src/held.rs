//! How much memory the recorded programs hold, by the trace and by a snapshot. The two may not be of the same processes.

use crate::spec::{Snapshot, TraceSpec};
use numalab_base::{Order, prose};
use numalab_model::machine::spec::GIB;
use numalab_model::workload::recording::{Footprint, Recording, reaches_memory};
use std::collections::BTreeMap;

const MOST_LOOKS: usize = 50_000;
/// The trace's lower bound is an estimate, so only a snapshot well below it contradicts it.
const CONTRADICTING_SHARE: f64 = 0.5;

/// With what became of the snapshot.
pub fn weighed(recording: &Recording, spec: &TraceSpec) -> (Footprint, Option<String>) {
    match (spec.resident_gib, &spec.snapshot) {
        (Some(gib), _) => (Footprint { least_bytes: gib * GIB, most_bytes: Some(gib * GIB) }, None),
        (_, Some(snapshot)) => {
            let (held, note) = with_snapshot(recording, snapshot);
            (held, Some(note))
        }
        _ => (recording.footprint, None),
    }
}

/// Of some of the trace's processes. A snapshot that names them all, or a stated size, bounds it from above.
pub fn of_processes(recording: &Recording, spec: &TraceSpec, pids: &[u32]) -> Footprint {
    let processes = &recording.layout.processes;
    let own = pids.iter().filter_map(|pid| processes.binary_search_by_key(pid, |process| process.pid).ok());
    let own = own.map(|process| recording.process_footprints[process]);
    let mut least_bytes: f64 = own.clone().map(|own| own.least_bytes).sum();
    let mut bounds = vec![own.map(|own| own.most_bytes).sum(), weighed(recording, spec).0.most_bytes];
    if let Some(snapshot) = &spec.snapshot {
        let named = named_pids(snapshot);
        bounds.push(pids.iter().all(|pid| named.contains(pid)).then_some(snapshot.total_gib * GIB));
        if let Some(sizes) = snapshot_sizes(snapshot, pids) {
            // Memory that they share is counted for each of them, so the sum is only an upper bound.
            let sum: f64 = sizes.iter().sum();
            if sum >= CONTRADICTING_SHARE * least_bytes {
                least_bytes = sizes.into_iter().fold(least_bytes.min(sum), f64::max);
                bounds.push(Some(sum));
            }
        } else if !named.is_empty() && named.iter().all(|pid| pids.contains(pid)) {
            least_bytes = least_bytes.max(snapshot.largest_gib * GIB);
        }
    }
    let most_bytes = bounds.into_iter().flatten().reduce(f64::min);
    Footprint { least_bytes, most_bytes: most_bytes.map(|most| most.max(least_bytes)) }
}

/// The bytes of each of these processes, if the snapshot has them all.
pub fn snapshot_sizes(snapshot: &Snapshot, pids: &[u32]) -> Option<Vec<f64>> {
    let sizes =
        snapshot.sizes_gib.split_whitespace().map(|gib| gib.parse::<f64>().ok().filter(|gib| *gib >= 0.0));
    let by_pid = BTreeMap::from_iter(named_pids(snapshot).into_iter().zip(sizes));
    pids.iter().map(|pid| Some((*by_pid.get(pid)?)? * GIB)).collect()
}

fn named_pids(snapshot: &Snapshot) -> Vec<u32> {
    snapshot.pids.split_whitespace().filter_map(|pid| pid.parse().ok()).collect()
}

fn with_snapshot(recording: &Recording, snapshot: &Snapshot) -> (Footprint, String) {
    let (seen, busy) = (recording.footprint, busy_pids(recording));
    let named = named_pids(snapshot);
    let (largest, total) = (snapshot.largest_gib * GIB, snapshot.total_gib * GIB);
    let can_match = !named.is_empty() && busy != [0];
    if can_match && recording.trace.threads.iter().all(|thread| !named.contains(&thread.pid)) {
        return (
            seen,
            "The memory snapshot is of other processes than the trace's, so it is not used.".into(),
        );
    }
    let covers = if can_match { busy.iter().all(|pid| named.contains(pid)) } else { busy.len() == 1 };
    if covers && total < CONTRADICTING_SHARE * seen.least_bytes {
        return (
            seen,
            format!(
                "The snapshot holds {}, far less than the trace shows, so it is not used.",
                prose::bytes(total)
            ),
        );
    }
    let least_bytes =
        if covers { largest.max(seen.least_bytes.min(total)) } else { largest.max(seen.least_bytes) };
    // Only for one process is the sum free of what is counted twice.
    let most = if covers && largest == total {
        Some(total)
    } else {
        seen.most_bytes.into_iter().chain(covers.then_some(total)).reduce(f64::min)
    };
    let note = match covers {
        true => "The snapshot limits how much memory the programs can hold.",
        false => {
            "The snapshot lacks some of the busy processes, so the programs may hold more memory than it shows."
        }
    };
    (Footprint { least_bytes, most_bytes: most.filter(|&most| most >= least_bytes) }, note.into())
}

/// The processes that make nine tenths of the traffic.
fn busy_pids(Recording { trace, .. }: &Recording) -> Vec<u32> {
    let mut weights = BTreeMap::new();
    let samples = trace.samples.iter().step_by(trace.samples.len().div_ceil(MOST_LOOKS) | 1);
    for sample in samples.filter(|sample| reaches_memory(sample)) {
        *weights.entry(trace.threads[sample.thread as usize].pid).or_insert(0.0) += f64::from(sample.weight);
    }
    let mut left = 0.9 * weights.values().sum::<f64>();
    let mut ranked = Vec::from_iter(weights);
    ranked.order_by(|a, b| b.1.total_cmp(&a.1));
    let needed = ranked.into_iter().take_while(|(_, weight)| {
        left -= weight;
        left + weight > 0.0
    });
    let mut pids: Vec<u32> = needed.map(|(pid, _)| pid).collect();
    pids.sort_unstable();
    pids
}
