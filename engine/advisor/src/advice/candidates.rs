//! The changes that are worth trying for a target, from the commands that each policy of the registry declares.

use super::safety::outgrows_its_nodes;
use super::situation::{Situation, Target};
use numalab_model::machine::Machine;
use numalab_placement::policies::{Choice, Entry, REGISTRY, weights};
use numalab_tuning::{Change, Command, Memory};
use std::collections::BTreeSet;

#[derive(Debug, Clone)]
pub struct Candidate {
    /// As typed on the command line.
    pub policy: String,
    pub change: Change,
}

pub fn candidates(situation: &Situation, target: &Target) -> Vec<Candidate> {
    let machine = &situation.machine;
    let choices = REGISTRY.iter().flat_map(|entry| {
        let node_sets = node_sets(entry, situation, target).into_iter();
        node_sets.filter_map(|nodes| Choice::new(&typed(entry, &nodes, machine), machine, false).ok())
    });
    let mut candidates = Vec::new();
    for choice in choices {
        let Some(change) = change_for(&choice, machine, target) else { continue };
        // Moving the threads to the memory may be all that is needed.
        if choice.entry.commands.contains(&Command::BindThreads) && change.memory != Memory::Stay {
            let change = Change { memory: Memory::Stay, ..change.clone() };
            candidates.push(Candidate { policy: choice.typed.clone(), change });
        }
        candidates.push(Candidate { policy: choice.typed, change });
    }
    candidates.retain(|candidate| !outgrows_its_nodes(situation, target, &candidate.change));
    // Node numbers mean nothing on a host that the machine only stands in for. One with a slow tier was chosen by the user.
    candidates.retain(|Candidate { change, .. }| {
        let spreads = |nodes: Vec<usize>| change.memory == Memory::Interleave(nodes);
        let fast = machine.memory_nodes().filter(|&node| !machine.nodes[node].is_slow_tier());
        !situation.machine_is_assumed
            || change.threads.is_none()
                && (spreads(machine.memory_nodes().collect()) || spreads(fast.collect()))
    });
    candidates
}

pub fn typed(entry: &Entry, nodes: &[usize], machine: &Machine) -> String {
    match !entry.info.takes_node && nodes.len() == machine.memory_nodes().count() {
        true => entry.info.id.into(),
        false => format!("{}:{}", entry.info.id, machine.node_list(nodes)),
    }
}

/// The nodes to try a policy on. For threads that are not pinned they never depend on where the threads are now,
/// because the scheduler will have moved them by the time that anyone acts.
fn node_sets(entry: &Entry, situation: &Situation, target: &Target) -> Vec<Vec<usize>> {
    let machine = &situation.machine;
    let cpuset = target.subject.cpuset.as_ref();
    let is_allowed =
        |node: &usize| cpuset.is_none_or(|cpuset| cpuset.node_ids.contains(&machine.nodes[*node].id));
    let allowed = Vec::from_iter(machine.memory_nodes().filter(is_allowed));
    let mut nearest = nearest_memories(machine, target.pinned_to.as_deref().unwrap_or_default());
    let mut sets = match entry.commands {
        [Command::BindThreads, ..] => homes(situation, target),
        [Command::Prefer] if nearest.len() == 1 => vec![nearest],
        [Command::Interleave] => {
            let fast = allowed.iter().copied().filter(|&node| !machine.nodes[node].is_slow_tier()).collect();
            nearest.retain(is_allowed);
            [nearest, fast, allowed].into_iter().filter(|nodes| nodes.len() > 1).collect()
        }
        // Among equal nodes it is plain interleaving.
        [Command::WeightedInterleave] if is_tiered(machine) => vec![allowed],
        _ => Vec::new(),
    };
    sets.dedup();
    sets
}

/// Ascending, and each once.
pub fn nearest_memories(machine: &Machine, nodes: &[usize]) -> Vec<usize> {
    Vec::from_iter(BTreeSet::from_iter(nodes.iter().map(|&node| machine.nearest_memory(node))))
}

pub fn is_tiered(machine: &Machine) -> bool {
    machine.nodes.iter().any(|node| node.is_slow_tier())
}

/// The node with most of the target's memory, its socket, the nodes that hold nine tenths of the memory, and the roomiest.
fn homes(situation: &Situation, target: &Target) -> Vec<Vec<usize>> {
    let (machine, bytes) = (&situation.machine, &target.held.bytes);
    let hosts = Vec::from_iter(machine.cpu_nodes().filter(|&node| machine.nodes[node].memory_bytes > 0));
    let Some(fullest) = hosts.iter().copied().rev().max_by(|&a, &b| bytes[a].total_cmp(&bytes[b])) else {
        return Vec::new();
    };
    let among =
        |belongs: &dyn Fn(usize) -> bool| Vec::from_iter(hosts.iter().copied().filter(|&node| belongs(node)));
    let mut sets = vec![
        vec![fullest],
        among(&|node| bytes[node] >= 0.1 * bytes[fullest]),
        among(&|node| machine.nodes[node].socket == machine.nodes[fullest].socket),
    ];
    // Without this, a target that is not pinned would be interleaved first, and only then gathered where there is room.
    let free = |node: &usize| situation.rooms[*node].free_bytes.unwrap_or(0.0);
    let roomiest = hosts.iter().rev().max_by(|a, b| free(a).total_cmp(&free(b)));
    sets.extend(
        roomiest
            .filter(|node| target.pinned_to.is_none() && free(node) > free(&fullest))
            .map(|&node| vec![node]),
    );
    // Two nodes that hold about the same may swap places from one reading to the next.
    sets.extend(target.advised.iter().filter_map(|change| change.threads.clone()));
    sets.retain(|nodes| nodes.len() < machine.cpu_nodes().count());
    sets
}

/// What a policy of the model means for a real target. `None` if it has no safe form in stock Linux.
pub fn change_for(choice: &Choice, machine: &Machine, target: &Target) -> Option<Change> {
    let (nodes, pinned) = (choice.settings.nodes.clone(), target.pinned_to.clone());
    let (threads, memory) = match (choice.entry.commands, nodes.as_slice()) {
        ([Command::BindThreads, ..], [node]) => (Some(vec![*node]), Memory::Gather(*node)),
        ([Command::BindThreads, ..], _) => (Some(nodes), Memory::Stay),
        // Memory is gathered only beside threads that will stay there.
        ([Command::Prefer], [node]) => (Some(pinned?), Memory::Gather(*node)),
        ([Command::Interleave], _) => (pinned, Memory::Interleave(nodes)),
        ([Command::WeightedInterleave], _) => {
            let weights = weights(&choice.settings, machine).ok()?;
            (pinned, Memory::Weighted(nodes.into_iter().zip(weights).collect()))
        }
        ([Command::Balance], _) => (None, Memory::Balance),
        ([Command::Tier], _) => (None, Memory::Tier),
        _ => return None,
    };
    Some(Change { threads, memory })
}
