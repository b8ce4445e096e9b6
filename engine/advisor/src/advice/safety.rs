//! Whether a change can be made without harm, whatever it would gain.

use super::situation::{Situation, Target, page_shares};
use numalab_base::prose;
use numalab_tuning::{Change, Command, Memory, Starter};

/// A node with less than this share free is full, and one with more than the second has room.
pub const FULL_FREE_SHARE: f64 = 0.03;
pub const ROOMY_FREE_SHARE: f64 = 0.2;
/// A move leaves this share of a node free, for the kernel and for growth.
pub const MARGIN_SHARE: f64 = 0.1;
/// A move that takes no more of what is free changes nothing for a node, however full it is.
const SMALL_MOVE_SHARE: f64 = 0.02;
/// CPU time is measured roughly, so a node may be this much over its CPUs.
const CPU_TOLERANCE: f64 = 1.1;
/// Advice that stands gets more, so that a load near the limit does not make it come and go.
const STANDING_CPU_TOLERANCE: f64 = 1.3;

#[derive(Debug, Clone, PartialEq)]
pub enum Obstacle {
    /// Nodes go by their ids here.
    NoRoom {
        node: u32,
        needed_bytes: f64,
        free_bytes: f64,
    },
    /// The size is only known to lie in a range, and its upper end does not fit.
    MayNotFit {
        node: u32,
        most_bytes: Option<f64>,
        free_bytes: f64,
        is_from_snapshot: bool,
    },
    FreeMemoryUnknown {
        node: u32,
    },
    NoHugePages {
        node: u32,
    },
    UnseenSharers,
    TooFewCpus {
        nodes: Vec<u32>,
        needed: f64,
        free: f64,
    },
    CpusetForbids {
        node: u32,
    },
    OldKernel {
        needs: (u32, u32),
    },
    /// Automatic balancing skips memory that has a policy, and hugetlb pages.
    BalancingSkipsIt,
}

impl Obstacle {
    /// More evidence could remove it.
    pub fn is_doubt(&self) -> bool {
        matches!(self, Self::MayNotFit { .. } | Self::FreeMemoryUnknown { .. } | Self::UnseenSharers)
    }

    pub fn is_lack_of_room(&self) -> bool {
        matches!(self, Self::NoRoom { .. } | Self::NoHugePages { .. })
    }

    /// For a verdict, whose reader may be tempted to force the move.
    pub fn text_with_risk(&self) -> String {
        let risk =
            " If you force it with a strict bind and the node fills up, the OOM killer ends the program.";
        self.text() + if matches!(self, Self::NoRoom { .. }) { risk } else { "" }
    }

    pub fn text(&self) -> String {
        match self {
            Self::NoRoom { node, needed_bytes, free_bytes } => format!(
                "The memory does not fit on node {node}. It needs {} there, and the node has {} free. A tenth of a node should stay free.",
                prose::bytes(*needed_bytes),
                prose::bytes(free_bytes.max(0.0))
            ),
            Self::MayNotFit { node, most_bytes, free_bytes, is_from_snapshot } => format!(
                "The memory may not fit on node {node}: it needs {}, and the node has {} free. {}",
                most_bytes.map_or("an unknown amount".into(), |bytes| format!("up to {}", prose::bytes(bytes))),
                prose::bytes(free_bytes.max(0.0)),
                match is_from_snapshot {
                    true => "The pasted output counts shared memory once for each process. Run `numalab live` on the host to check.",
                    false => "Add the output of `numastat -p` to check.",
                }
            ),
            Self::FreeMemoryUnknown { node } => {
                format!("The free memory of node {node} is unknown. Add the output of `numactl -H` to check.")
            }
            Self::UnseenSharers => {
                "Its memory may be a shared segment that other processes use too. Record the whole host to check.".into()
            }
            Self::NoHugePages { node } => format!("Node {node} has too few free huge pages for the memory."),
            Self::TooFewCpus { nodes, needed, free } => format!(
                "The threads do not fit on {}: they keep {needed:.1} CPUs busy, and only {:.1} CPUs are free there.",
                prose::nodes(nodes),
                free.max(0.0)
            ),
            Self::CpusetForbids { node } => format!("Its cpuset does not allow memory on node {node}."),
            Self::OldKernel { needs: (major, minor) } => {
                format!("This needs Linux {major}.{minor} or later. The host's kernel is older, or its version is unknown.")
            }
            Self::BalancingSkipsIt => {
                "AutoNUMA would not move this program's memory, because it skips hugetlb pages and memory that has a policy.".into()
            }
        }
    }
}

pub fn obstacle(situation: &Situation, target: usize, change: &Change) -> Option<Obstacle> {
    host_lacks(situation, target, change)
        .or_else(|| lack_of_cpus(situation, target, change))
        .or_else(|| lack_of_room(situation, target, &change.memory))
}

/// Threads that would keep more CPUs busy than the nodes have at all. That is no better placement, whatever its latency.
pub fn outgrows_its_nodes(situation: &Situation, target: &Target, change: &Change) -> bool {
    let nodes = change.threads.as_ref().filter(|&nodes| target.pinned_to.as_ref() != Some(nodes));
    nodes.is_some_and(|nodes| {
        let all: usize = nodes.iter().map(|&node| situation.machine.nodes[node].cpus.len()).sum();
        target.cpus.iter().sum::<f64>() > STANDING_CPU_TOLERANCE * all as f64
    })
}

fn host_lacks(situation: &Situation, target: usize, change: &Change) -> Option<Obstacle> {
    let (job, target) = (situation.job(target, change), &situation.targets[target]);
    let needs = match change.memory {
        Memory::Weighted(_) => Command::WeightedInterleave.needs_kernel(),
        Memory::Tier => Command::Tier.needs_kernel(),
        _ => None,
    };
    if let Some(needs) = needs.filter(|&needs| situation.kernel.is_none_or(|kernel| kernel < needs)) {
        return Some(Obstacle::OldKernel { needs });
    }
    if change.is_host_wide() && (target.has_policy || target.held.hugetlb_share > 0.5) {
        return Some(Obstacle::BalancingSkipsIt);
    }
    // The kubelet would write its own cpuset back.
    let is_fixed = target.subject.starter == Starter::Kubernetes;
    match change.memory {
        Memory::Gather(_) if target.has_unseen_sharers => Some(Obstacle::UnseenSharers),
        Memory::Gather(node) if is_fixed && job.cpuset_in_the_way().is_some() => {
            Some(Obstacle::CpusetForbids { node: situation.machine.nodes[node].id })
        }
        _ => None,
    }
}

/// Threads that are not pinned make way, so only the pinned ones take room.
fn lack_of_cpus(situation: &Situation, index: usize, change: &Change) -> Option<Obstacle> {
    let (target, machine) = (&situation.targets[index], &situation.machine);
    let nodes = change.threads.as_ref().filter(|&nodes| target.pinned_to.as_ref() != Some(nodes))?;
    let pinned = situation
        .targets
        .iter()
        .enumerate()
        .filter(|(other, own)| *other != index && own.pinned_to.is_some());
    let taken: f64 = pinned.flat_map(|(_, other)| nodes.iter().map(|&node| other.cpus[node])).sum();
    let all: usize = nodes.iter().map(|&node| machine.nodes[node].cpus.len()).sum();
    let usable = situation.job(index, change).cpus().map_or(0, |cpus| cpus.len());
    let (needed, free) = (target.cpus.iter().sum::<f64>(), (all as f64 - taken).min(usable as f64));
    let tolerance =
        if target.advised.as_ref() == Some(change) { STANDING_CPU_TOLERANCE } else { CPU_TOLERANCE };
    (usable == 0 || needed > tolerance * free).then(|| Obstacle::TooFewCpus {
        nodes: machine.ids(nodes.iter().copied()),
        needed,
        free,
    })
}

/// Interleaving spills over when a node is full, so doubt stops it only where a node has nothing to spare.
/// `migratepages` fills the node.
pub fn lack_of_room(situation: &Situation, target: usize, memory: &Memory) -> Option<Obstacle> {
    let (Target { held, cpus, .. }, is_gathered) =
        (&situation.targets[target], matches!(memory, Memory::Gather(_)));
    let shares = match memory {
        // Balancing sends pages after their threads.
        Memory::Balance => cpus.iter().map(|own| own / cpus.iter().sum::<f64>()).enumerate().collect(),
        _ => page_shares(memory)?,
    };
    let has_memory =
        |&(index, share): &(usize, f64)| share > 0.0 && situation.machine.nodes[index].memory_bytes > 0;
    shares.into_iter().filter(has_memory).find_map(|(index, share)| {
        let (node, room) = (situation.machine.nodes[index].id, situation.rooms[index]);
        let size = situation.machine.nodes[index].memory_bytes as f64;
        let arriving = |bytes: f64| (share * bytes - held.bytes[index]).max(0.0);
        let least = arriving(held.least_bytes());
        if room.free_hugetlb_bytes.is_some_and(|free| held.hugetlb_share * least > free.max(0.0)) {
            return Some(Obstacle::NoHugePages { node });
        }
        if least > size {
            let free_bytes = room.free_bytes.unwrap_or(size);
            return Some(Obstacle::NoRoom { node, needed_bytes: least, free_bytes });
        }
        let least = (1.0 - held.hugetlb_share) * least;
        // Huge pages that find no pool on the node take its free memory.
        let pooled_share = room.free_hugetlb_bytes.map_or(0.0, |_| held.hugetlb_share);
        let most_bytes = held.most_bytes.map(|most| (1.0 - pooled_share) * arriving(most));
        let free_bytes = room.free_bytes.unwrap_or(size - held.bytes[index]);
        let fits = |bytes: f64| {
            bytes <= (free_bytes - MARGIN_SHARE * size).max(SMALL_MOVE_SHARE * free_bytes).max(0.0)
        };
        let is_full = least > 0.0 && free_bytes <= MARGIN_SHARE * size;
        if !fits(least) {
            Some(Obstacle::NoRoom { node, needed_bytes: least, free_bytes })
        } else if !(is_gathered || is_full) || most_bytes == Some(0.0) {
            None
        } else if room.free_bytes.is_none() {
            Some(Obstacle::FreeMemoryUnknown { node })
        } else if most_bytes.is_some_and(fits) {
            None
        } else {
            Some(Obstacle::MayNotFit {
                node,
                most_bytes,
                free_bytes,
                is_from_snapshot: held.is_from_snapshot,
            })
        }
    })
}
