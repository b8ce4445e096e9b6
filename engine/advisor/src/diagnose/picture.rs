//! The host for the stage: the machine's shape, and only those figures that the evidence gave.

use super::{Case, HostFinding, Level, traffic};
use crate::advice::program::Program;
use numalab_base::ratio;
use numalab_model::machine::cpu_list;
use numalab_model::machine::view::{MachineView, NodeView, machine_view};
use numalab_readers::snapshot::{add, total};
use serde::Serialize;

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct HostPicture {
    pub machine: MachineView,
    /// `Node`, or `Socket` where counters are all that there is.
    pub noun: &'static str,
    /// The program whose memory and threads the cards show: one with a finding, or else the largest.
    pub program: Option<String>,
    /// In the order of the machine's nodes.
    pub cards: Vec<HostCard>,
}

/// Whatever is `null` is unknown.
#[derive(Debug, Clone, Default, Serialize, ts_rs::TS)]
pub struct HostCard {
    pub cpus: Option<String>,
    pub memory_bytes: Option<f64>,
    pub free_bytes: Option<f64>,
    pub cache_bytes: Option<f64>,
    pub shmem_bytes: Option<f64>,
    pub unused_huge_bytes: Option<f64>,
    pub program_bytes: Option<f64>,
    /// Of all the program's memory, and of all its threads.
    pub program_pct: Option<f64>,
    pub threads_pct: Option<f64>,
    pub traffic_gbps: Option<f64>,
    pub traffic_pct: Option<f64>,
    /// The gravest finding is about it.
    pub is_flagged: bool,
}

pub fn draw(case: &Case, programs: &[Program], findings: &[HostFinding]) -> Option<HostPicture> {
    let log = case.evidence.logs.iter().rev().find(|log| !traffic::served(log).is_empty());
    let served = log.map(traffic::served).unwrap_or_default();
    let nodes = case.evidence.nodes();
    let sketch = |ids: Vec<u32>| {
        MachineView::sketch("This host".into(), ids.into_iter().map(NodeView::unknown).collect(), Vec::new())
    };
    let (machine, noun) = match &case.machine {
        Some(machine) => (machine_view(machine), "Node"),
        None if !nodes.is_empty() => (sketch(nodes.iter().map(|node| node.id).collect()), "Node"),
        None => (sketch(served.keys().copied().collect()), log?.place),
    };
    let program =
        programs.iter().filter(|own| own.bytes > 0).max_by_key(|own| (own.trouble.is_some(), own.bytes));
    let mut held = program.map(|own| own.memory.clone()).unwrap_or_default();
    if let Some(kinds) = program.and_then(|own| own.kinds.as_ref()) {
        add(&mut held, &kinds.libraries);
    }
    let flagged =
        findings.first().filter(|first| first.level > Level::Note).map_or(&[][..], |first| &first.nodes);
    // A socket's traffic is a node's only if it has no other.
    let has_own_traffic = served.len() == machine.nodes.len();
    let card = |id: u32| {
        let memory = case.memory.get(&id).copied().unwrap_or_default();
        let program_bytes = (!held.is_empty()).then(|| *held.get(&id).unwrap_or(&0) as f64);
        let rate = served.get(&id).copied().filter(|_| has_own_traffic);
        HostCard {
            cpus: nodes
                .iter()
                .find(|node| node.id == id)
                .and_then(|node| Some(cpu_list::format(node.cpus.as_ref()?))),
            memory_bytes: memory.total,
            free_bytes: memory.free,
            cache_bytes: memory.cache(),
            shmem_bytes: memory.shmem,
            unused_huge_bytes: memory.huge_free,
            program_bytes,
            program_pct: program_bytes.and_then(|bytes| ratio(100.0 * bytes, total(&held) as f64)),
            threads_pct: program
                .and_then(|own| ratio(100.0 * own.cpus.get(&id).unwrap_or(&0.0), own.cpus.values().sum())),
            traffic_gbps: rate.map(|rate| rate / 1e9),
            traffic_pct: rate.and_then(|rate| ratio(100.0 * rate, served.values().sum())),
            is_flagged: flagged.contains(&id),
        }
    };
    let cards = machine.nodes.iter().map(|node| card(node.id)).collect();
    Some(HostPicture { machine, noun, program: program.map(|own| own.name.clone()), cards })
}
