//! Where a VM's memory goes, once its cores are chosen.

use super::rules::Rules;
use crate::layout::{Layout, shares};

/// `nodes` has its vCPUs on each node, `free` each node's free cores without them, and `within` the nodes
/// that it may use, which have room enough.
pub fn allocate(
    rules: &Rules,
    layout: &Layout,
    vm: usize,
    nodes: &[(usize, usize)],
    free: &[usize],
    within: &[usize],
) -> Vec<u64> {
    let (host, request) = (rules.host, &rules.requests[vm]);
    let own = |node: usize| nodes.iter().find(|(known, _)| *known == node).map_or(0, |(_, vcpus)| *vcpus);
    let is_heavy = request.memory_mib > rules.kept_mib_per_core * request.vcpus as u64;
    // A heavy VM must not leave the other cores of a node without memory. The sensitive leave less.
    let unkept = |node: usize| {
        let (left, room) = (free[node] - own(node), layout.room_mib()[node]);
        let in_use = left < host.cores[node].len();
        let kept = if is_heavy && in_use { rules.kept_mib_per_core * left as u64 } else { 0 };
        let kept = kept - if request.sensitive { (kept as f64 * rules.sensitive_share) as u64 } else { 0 };
        room.saturating_sub(kept).max(room.min(rules.kept_mib_per_core * own(node) as u64))
    };
    let (mut memory_mib, mut wanted) = (vec![0; free.len()], request.memory_mib);
    for (&(node, _), share) in nodes.iter().zip(shares(wanted, nodes)) {
        memory_mib[node] = share.min(unkept(node));
        wanted -= memory_mib[node];
    }
    if wanted > 0 {
        let mut nearest = within.to_vec();
        nearest.sort_by_cached_key(|&home| {
            nodes
                .iter()
                .map(|&(node, vcpus)| vcpus as u64 * u64::from(host.distance(node, home)))
                .sum::<u64>()
        });
        let limits = nearest.iter().map(|&home| (home, unkept(home)));
        for (home, limit) in limits.chain(nearest.iter().map(|&home| (home, layout.room_mib()[home]))) {
            let taken = wanted.min(limit - memory_mib[home]);
            memory_mib[home] += taken;
            wanted -= taken;
        }
    }
    memory_mib
}
