//! The scenario that replays a trace, and what must be said about the replay.

use crate::fidelity::Fidelity;
use crate::held;
use crate::spec::{Scenario, Snapshot, TraceSpec};
use itertools::Itertools;
use numalab_base::{Basis, Result};
use numalab_lab::Document;
use numalab_lab::scenario::file_keys::TraceThreads;
pub use numalab_lab::scenario::own_machine::set_machine;
use numalab_lab::scenario::spec::VERSION;
use numalab_model::machine::Machine;
use numalab_model::machine::spec::{GIB, MachineSpec};
use numalab_model::trace::{Trace, host_match};
use numalab_model::workload::recording::Recording;
use serde_json::json;

/// For a trace that does not describe its machine.
const ASSUMED_MACHINE: &str = "two-socket";

/// Compares the usual policies, on the recording's own machine if it names one.
pub fn document(name: &str, hash: &str, recording: &Recording) -> Result<Document> {
    let own_machine = recording.trace.topology.as_ref().filter(|_| !is_for_larger_machine(recording));
    let recorded =
        (recording.home_basis() != Basis::Unknown && !is_for_larger_machine(recording)).then_some("recorded");
    // Carrefour works from access samples and counters, which a fault trace lacks.
    let carrefour = (!recording.is_faults()).then_some("carrefour");
    let policies: Vec<&str> =
        recorded.into_iter().chain(["first-touch", "interleave", "autonuma"]).chain(carrefour).collect();
    let rival = match (recording.is_faults(), recording.shows_balancing(), recorded) {
        (false, _, None) if recording.trace.is_portable() => "interleave",
        (false, _, _) => "carrefour",
        (true, true, Some(_)) => "first-touch",
        (true, true, None) => "autonuma",
        (true, false, _) => "interleave",
    };
    let mut document = Document::from_json(&json!({
        "version": VERSION,
        "lab": "placement",
        "title": name,
        "question": "Which policy suits this recording?",
        "note": if recording.is_faults() {
            "Page faults show placement and who touched what. They cannot show bandwidth or latency."
        } else {
            "A replay predicts memory latency and stall, not the program's throughput."
        },
        "show": [policies[0], rival],
        "trace": { "name": name, "hash": hash },
        "variants": policies.iter().map(|policy| json!({ "name": policy })).collect::<Vec<_>>(),
    }));
    let machine = match own_machine {
        Some(topology) => MachineSpec::from_topology("Recorded host", topology)?.to_brief_json(),
        None => ASSUMED_MACHINE.into(),
    };
    set_machine(&mut document, &machine)?;
    Ok(document)
}

/// Placement makes no difference on one node. A program that was recorded there from its start was recorded for
/// the sake of another machine.
fn is_for_larger_machine(recording: &Recording) -> bool {
    recording.first_touch_share >= 0.5
        && recording.trace.topology.as_ref().is_some_and(|own| own.nodes.len() == 1)
}

/// Notes what a snapshot's processes hold, for the replay to weigh against its trace. Says whether it did.
/// Each resident is a process's id, if the snapshot names it, and its bytes.
pub fn adopt_snapshot(document: &mut Document, residents: &[(Option<u32>, f64)]) -> Result<bool> {
    if residents.is_empty() || document.to_json().get("trace").is_none() {
        return Ok(false);
    }
    let sizes = residents.iter().map(|(_, bytes)| bytes / GIB);
    let named = residents.iter().filter_map(|(pid, bytes)| Some(((*pid)?, bytes / GIB)));
    let snapshot = Snapshot {
        pids: named.clone().map(|(pid, _)| pid).join(" "),
        sizes_gib: named.map(|(_, gib)| gib).join(" "),
        largest_gib: sizes.clone().fold(0.0, f64::max),
        total_gib: sizes.sum(),
    };
    document.set("trace.snapshot", &json!(snapshot))?;
    Ok(true)
}

/// Whether the machine on screen is one that the user brought, with its distances, and fits the trace.
pub(crate) fn is_its_host(current: &Scenario, recording: &Recording) -> bool {
    let Ok(machine) = Machine::new(current.spec.machine.clone()) else { return false };
    let has = |cpu: &u16| machine.nodes.iter().any(|node| node.cpus.contains(&u32::from(*cpu)));
    let is_users = current.document.machine_id().is_none() && current.spec.machine.distances.is_some();
    is_users && machine.nodes.len() > 1 && is_for_larger_machine(recording)
        || is_users && host_match::contradiction(&recording.trace, &machine.topology()).is_none()
        && recording.cpus.iter().all(has)
        // Nothing says that a trace without a machine comes from the host of the trace before it.
        && (recording.trace.topology.is_some() || current.spec.trace.is_none())
}

pub fn warnings(recording: &Recording, spec: &TraceSpec, machine: &Machine, built_in: bool) -> Vec<String> {
    let (fidelity, accesses) = (Fidelity::new(recording, spec), !recording.is_faults());
    let on_machine =
        |cpu: &u16| machine.nodes.iter().any(|node| node.cpus.binary_search(&u32::from(*cpu)).is_ok());
    let foreign_cpu = recording.cpus.iter().find(|cpu| !on_machine(cpu));
    let spread = "threads are assumed to be spread evenly over its nodes";
    let threads = match (spec.threads, foreign_cpu) {
        _ if recording.trace.is_elsewhere => Some(
            "The program ran on another machine. On this one its threads are put on the nodes in turn, and each goes at the pace of its own CPU time.".into(),
        ),
        (TraceThreads::Spread, _) if built_in => Some(format!(
            "The built-in machine “{}” stands in for the host, and {spread}. CPU numbers are ignored until you add the host's `numactl -H` output.",
            machine.spec.name
        )),
        (TraceThreads::Spread, _) => Some(format!("On this machine, {spread}.")),
        (_, Some(cpu)) => Some(format!("The trace has CPU {cpu}, which the machine lacks; such {spread}.")),
        _ if recording.cpus.is_empty() => {
            Some(format!("The trace does not say which CPU of the machine ran what, so {spread}."))
        }
        _ => None,
    };
    let foreign_home = recording.measured_homes.iter().find(|&&id| machine.index_of(id.into()).is_err());
    let notes = [
        (!recording.trace.timed).then(|| {
            format!("Accesses are taken to be {} ns apart and all to miss the caches, so times and bandwidths are not the program's.", Trace::ASSUMED_SPACING_NS)
        }),
        foreign_home.map(|id| format!("The trace has pages on node {id}, which the machine lacks; their place counts as unknown.")),
        (accesses && !fidelity.load_known).then(|| {
            "The file gives no sampling period, so each row counts as one access. If it is a sample, set the weight \
             scale (`trace.scale`) to the period, or queueing is understated and stall is unknown."
                .to_owned()
        }),
        (accesses && fidelity.too_short).then(|| "The trace is too short for AutoNUMA or Carrefour, which act after a second, to show what they can do.".to_owned()),
(accesses && !fidelity.first_touches_known).then(|| {
            "The trace may not hold its pages' first touches. First-touch places each where it was first sampled, \
             so its result is a best case."
                .to_owned()
        }),
        (accesses && recording.scored_share < 0.5).then(|| {
            format!("Most pages are sampled once; the share of the traffic that can be scored is {:.0}%.", 100.0 * recording.scored_share)
        }),
        (!accesses && recording.measured_homes.is_empty()).then(|| {
            let state = match recording.placed_by_first_fault {
                true => "is inferred from first faults, assuming the default policy",
                false => "is unknown, since balancing or a memory policy was at work",
            };
            format!("Where the pages really were {state}. Record `minor-faults` with `--phys-data` to measure it.")
        }),
        held::weighed(recording, spec).1,
        recording.inferred_huge_pages.then(|| "Some mappings fault once every 2 MiB, so they are taken to use huge pages.".to_owned()),
    ];
    threads.into_iter().chain(notes.into_iter().flatten()).collect()
}
