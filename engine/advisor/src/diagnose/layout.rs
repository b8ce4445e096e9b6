//! How the machine is built and set up: nodes without memory, unequal DIMMs, and NUMA switched off.

use super::{Case, DiagnosisKind, HostFinding, Level, Notes, nodes_have};
use numalab_base::prose;
use numalab_model::machine::topology::{Topology, TopologyNode};

/// One DIMM of twelve is 8% of a node. The kernel and the firmware keep a few GiB, mostly of the first.
const UNEVEN_SHARE: f64 = 0.92;
const UNEVEN_BYTES: u64 = 7 << 30;
const LIST_SLOTS: &str = "sudo dmidecode -t memory | grep -E 'Locator|Size'";

pub fn judge(case: &Case, notes: &mut Notes) {
    let Some(topology) = case.evidence.topology.as_ref().filter(|_| case.evidence.lists_every_node) else {
        return;
    };
    let hosts = Vec::from_iter(topology.nodes.iter().filter(|node| node.has_cpus()));
    let finding = without_memory(&hosts).or_else(|| uneven(&hosts).filter(|_| !case.evidence.is_guest));
    let finding = finding.map(|finding| finding.with_commands([LIST_SLOTS.into()]));
    notes.findings.extend(finding.or_else(|| numa_off(case, topology)));
    notes.judged.push("the machine's layout".into());
    if topology.nodes.len() > 1 && topology.nodes.iter().any(|node| node.memory_bytes.is_none()) {
        notes.ask("each node's memory", "numactl -H");
    }
}

fn cpu_count(nodes: &[&TopologyNode]) -> usize {
    nodes.iter().flat_map(|node| &node.cpus).map(Vec::len).sum()
}

fn without_memory(hosts: &[&TopologyNode]) -> Option<HostFinding> {
    let bare = Vec::from_iter(hosts.iter().copied().filter(|node| node.memory_bytes == Some(0)));
    let ids = Vec::from_iter(bare.iter().map(|node| node.id));
    let text = format!(
        "{} of the {} CPUs can use only remote memory, which is slower. The host also lacks the bandwidth of the empty nodes. Check that each node has DIMMs: the board's manual says which slots to fill first. In a VM or a partition, ask for memory on the same nodes as its CPUs. The command below lists the slots.",
        cpu_count(&bare),
        cpu_count(hosts)
    );
    let title = format!("{} CPUs but no memory", nodes_have(&ids));
    (!ids.is_empty())
        .then(|| HostFinding::new(DiagnosisKind::CpusWithoutMemory, Level::Problem, ids, &title, text))
}

/// Larger DIMMs on one node look the same, so it is no alarm. Nodes with unequal CPUs are a partition's, and are not meant to be alike.
fn uneven(hosts: &[&TopologyNode]) -> Option<HostFinding> {
    let sizes: Vec<u64> = hosts.iter().map(|node| node.memory_bytes).collect::<Option<_>>()?;
    let (least, most) = (*sizes.iter().min()?, *sizes.iter().max()?);
    let is_small = |bytes: u64| (bytes as f64) < UNEVEN_SHARE * most as f64 && most - bytes >= UNEVEN_BYTES;
    let ids = Vec::from_iter(
        hosts.iter().zip(sizes).filter(|(_, bytes)| is_small(*bytes)).map(|(node, _)| node.id),
    );
    let are_alike = hosts.iter().all(|node| cpu_count(&[node]) == cpu_count(&hosts[..1]));
    let text = format!(
        "The nodes have the same number of CPUs, but their memory ranges from {} to {}. If all DIMMs are the same size, the smaller nodes have empty channels, and so less bandwidth. A failed DIMM looks the same. The command below lists the slots.",
        prose::bytes(least as f64),
        prose::bytes(most as f64)
    );
    let title = format!("{} less memory than the others", nodes_have(&ids));
    (are_alike && !ids.is_empty())
        .then(|| HostFinding::new(DiagnosisKind::UnevenChannels, Level::Note, ids, &title, text).inferred())
}

/// A VM's sockets are made up. hwloc lists one node without a size where it could ask no kernel.
fn numa_off(case: &Case, topology: &Topology) -> Option<HostFinding> {
    let ([node], Some(sockets @ 2..)) = (&topology.nodes[..], topology.sockets) else { return None };
    if case.evidence.is_guest
        || node.memory_bytes.is_none() && node.cpus.is_some() && !case.evidence.formats().contains(&"lscpu")
    {
        return None;
    }
    let measured = case.evidence.speeds.as_ref().and_then(|speeds| speeds.latencies_ns.values().next());
    let seen = match measured {
        Some(ns) => {
            format!("The host has {sockets} sockets, and each is equally far from all memory, at {ns} ns.")
        }
        None => format!("The host has {sockets} sockets, but Linux sees one node."),
    };
    let text = format!(
        "{seen} Either the firmware spreads all memory over the sockets, or the kernel was started with `numa=off`. Placement cannot help, and `numactl` changes nothing. To get local memory, turn off Node Interleaving in the firmware's setup; on AMD, choose NPS1. Programs whose threads all share the same memory gain little from that. In a VM the sockets are virtual, so nothing is wrong."
    );
    let title = "NUMA looks switched off";
    Some(HostFinding::new(DiagnosisKind::NumaOff, Level::Warning, vec![node.id], title, text).inferred())
}
