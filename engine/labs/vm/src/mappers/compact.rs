//! Pinning as an operator would do it without knowing the applications.

use super::{Cloud, Entry, Mapper};
use crate::views::DecisionStep;
use numalab_base::Order;
use numalab_lab::PolicyInfo;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo::new(
        ["compact", "Compact"],
        false,
        &[],
        "Pins each VM to the first node or server with room for it, with its memory nearby. It ignores what the VMs run, and never moves them.",
    ),
    start: || Box::new(Compact),
};

#[derive(Clone)]
struct Compact;

impl Mapper for Compact {
    fn admit(&mut self, cloud: &mut Cloud, vm: usize) {
        let (host, layout, request) = (cloud.host, &*cloud.layout, &cloud.requests[vm]);
        let free =
            |nodes: &[usize]| nodes.iter().map(|&node| layout.free_cores(host, node).count()).sum::<usize>();
        let holds = |nodes: &Vec<usize>| {
            free(nodes) >= request.vcpus
                && nodes.iter().map(|&node| layout.room_mib()[node]).sum::<u64>() >= request.memory_mib
        };
        let emptiest_first = |mut nodes: Vec<usize>| {
            nodes.order_by_key(|&node| {
                let server = host.server_of[node];
                (std::cmp::Reverse(free(&host.servers[server])), server, std::cmp::Reverse(free(&[node])))
            });
            nodes
        };
        let (nodes, reason) = match (
            host.nodes().map(|node| vec![node]).find(holds),
            host.servers.iter().find(|nodes| holds(nodes)),
        ) {
            (Some(node), _) => (node, "It is the first node with room."),
            (_, Some(server)) => (emptiest_first(server.clone()), "They are on the first server with room."),
            _ => {
                (emptiest_first(host.nodes().collect()), "No server has room, so it fills the emptiest ones.")
            }
        };
        let cores = nodes.into_iter().flat_map(|node| layout.free_cores(host, node)).take(request.vcpus);
        let seat = layout.touched_from(host, cores.collect(), request.memory_mib);
        cloud.layout.set(vm, Some(seat));
        cloud.note(DecisionStep::Place, vm, &format!("goes to {}", cloud.place_of(vm)), reason.into());
    }
}
