//! The best free slot for a VM: on the fewest servers, then with the fewest hostile neighbours, then near.

use super::memory;
use super::rules::{Friction, Rules};
use crate::layout::{Layout, Seat};
use itertools::Itertools;
use numalab_base::Order;
use numalab_base::Ordered;
use std::cmp::Reverse;

/// Up to here every set of servers is tried, which covers any machine of 11 servers.
const MOST_SERVER_SETS: usize = 500;
/// Over all sets, the nodes from which a slot is grown.
const MOST_STARTS: usize = 300;

/// The least is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    servers: usize,
    clashing_vcpus: usize,
    intruding_vcpus: usize,
    /// The distance, for a VM to which it matters more than a tight fit.
    felt_distance: u64,
    moved_vcpus: usize,
    nodes: usize,
    /// Best fit, so that large holes stay for large VMs.
    cores_left_on_servers: usize,
    cores_left_on_nodes: usize,
    distance: u64,
}

struct Search<'a> {
    rules: &'a Rules<'a>,
    layout: &'a Layout,
    vm: usize,
    before: Option<&'a Seat>,
    /// By node.
    free: Vec<usize>,
    friction: Vec<Friction>,
}

/// The VM has no cores in `layout`. If it has memory there, that stays. `before` is the seat that it gave up.
pub fn best(rules: &Rules, layout: &Layout, vm: usize, before: Option<&Seat>) -> Option<Seat> {
    let host = rules.host;
    let free = host.nodes().map(|node| layout.free_cores(host, node).count()).collect();
    let mut search = Search { rules, layout, vm, before, free, friction: Vec::new() };
    let mut sets = search.server_sets();
    let starts_per_set = MOST_STARTS.div_ceil(sets.len().max(1));
    if let Some(settled) = layout.seat(vm) {
        // A slot spans its set and the servers of its memory, and the fewest servers rank first.
        let own = settled.servers(host);
        let added = |set: &Vec<usize>| set.iter().filter(|server| !own.contains(server)).count();
        let fewest = sets.iter().map(added).min();
        sets.retain(|set| Some(added(set)) == fewest);
    }
    search.friction = search.friction_on(&sets.concat());
    let seats = sets.iter().flat_map(|servers| {
        let within: Vec<usize> =
            servers.iter().flat_map(|&server| host.servers[server].iter().copied()).collect();
        let choices = search.node_choices(&within, starts_per_set);
        choices.into_iter().map(|nodes| search.seat(&nodes, &within)).collect::<Vec<_>>()
    });
    seats.min_by_key(|seat| search.rank(seat))
}

impl Search<'_> {
    /// By node. It is worked out only on these servers.
    fn friction_on(&self, servers: &[usize]) -> Vec<Friction> {
        let host = self.rules.host;
        let mut friction = vec![Friction::default(); host.cores.len()];
        let wanted = servers.iter().fold(0u128, |all, server| all | 1 << server);
        for (other, seat) in self.layout.seated() {
            for theirs in seat.core_nodes().filter(|&node| wanted >> host.server_of[node] & 1 == 1) {
                for &node in &host.servers[host.server_of[theirs]] {
                    friction[node] =
                        friction[node].or(self.rules.friction(self.vm, other, host.shared_by(node, theirs)));
                }
            }
        }
        friction
    }

    /// The smallest sets of servers with room for it, and those that hold its memory.
    fn server_sets(&self) -> Vec<Vec<usize>> {
        let (host, request) = (self.rules.host, &self.rules.requests[self.vm]);
        let settled = self.layout.seat(self.vm);
        let wanted_mib = if settled.is_some() { 0 } else { request.memory_mib };
        let room_of = |nodes: &Vec<usize>| {
            nodes.iter().fold((0, 0), |(cores, mib), &node| {
                (cores + self.free[node], mib + self.layout.room_mib()[node])
            })
        };
        let room: Vec<(usize, u64)> = host.servers.iter().map(room_of).collect();
        let holds = |servers: &Vec<usize>| {
            servers.iter().map(|&server| room[server].0).sum::<usize>() >= request.vcpus
                && servers.iter().map(|&server| room[server].1).sum::<u64>() >= wanted_mib
        };
        let by_cores: Vec<usize> = (0..room.len()).ordered_by_key(|&server| Reverse(room[server])).collect();
        let by_memory: Vec<usize> =
            (0..room.len()).ordered_by_key(|&server| Reverse(room[server].1)).collect();
        let of_size = |size: usize| -> Vec<Vec<usize>> {
            let count = (0..size).fold(1.0, |count, at| count * (room.len() - at) as f64 / (at + 1) as f64);
            match count <= MOST_SERVER_SETS as f64 {
                true => (0..room.len()).combinations(size).filter(holds).collect(),
                false => [&by_cores, &by_memory]
                    .map(|order| order[..size].to_vec())
                    .into_iter()
                    .filter(holds)
                    .collect(),
            }
        };
        let mut sets = (1..=room.len()).map(of_size).find(|sets| !sets.is_empty()).unwrap_or_default();
        sets.extend(settled.map(|seat| seat.servers(host)).filter(|own| holds(own) && !sets.contains(own)));
        sets
    }

    /// Ways to spread its vCPUs. Each takes friendly nodes first, so one has no friction if any way has none.
    fn node_choices(&self, within: &[usize], starts: usize) -> Vec<Vec<(usize, usize)>> {
        let host = self.rules.host;
        let mut open: Vec<usize> = within.iter().copied().filter(|&node| self.free[node] > 0).collect();
        let held = |node: usize| {
            self.before.is_some_and(|seat| seat.memory_mib[node] > 0 || seat.core_nodes().contains(&node))
        };
        open.order_by_key(|&node| (self.friction[node], !held(node)));
        let filled = |order: &mut dyn Iterator<Item = &usize>| {
            let parts = order.scan(self.rules.requests[self.vm].vcpus, |wanted, &node| {
                let taken = self.free[node].min(*wanted);
                *wanted -= taken;
                (taken > 0).then_some((node, taken))
            });
            parts.sorted().collect::<Vec<_>>()
        };
        let mut choices = vec![filled(&mut open.iter())];
        for (&start, roomiest_first) in open.iter().take(starts).cartesian_product([false, true]) {
            let key = |&&node: &&usize| {
                let elsewhere = host.server_of[node] != host.server_of[start];
                let room = if roomiest_first { self.free[node] } else { 0 };
                (
                    self.friction[node],
                    node != start,
                    elsewhere,
                    Reverse(room),
                    host.distance(start, node),
                    node,
                )
            };
            choices.push(filled(&mut open.iter().ordered_by_key(key)));
        }
        choices.sort();
        choices.dedup();
        choices
    }

    fn seat(&self, nodes: &[(usize, usize)], within: &[usize]) -> Seat {
        let (host, cores) = (self.rules.host, self.cores(nodes));
        match self.layout.seat(self.vm) {
            Some(settled) => settled.repinned(host, cores),
            None => Seat::new(
                host,
                cores,
                memory::allocate(self.rules, self.layout, self.vm, nodes, &self.free, within),
            ),
        }
    }

    /// A vCPU keeps its core where it can.
    fn cores(&self, nodes: &[(usize, usize)]) -> Vec<usize> {
        let (host, old) = (self.rules.host, self.before.map_or(&[][..], |seat| &seat.cores));
        let mut chosen = vec![false; host.node_of.len()];
        old.iter().for_each(|&core| chosen[core] = true);
        let on_node = |&(node, vcpus): &(usize, usize)| {
            self.layout.free_cores(host, node).ordered_by_key(|&core| !chosen[core]).take(vcpus)
        };
        let new: Vec<usize> = nodes.iter().flat_map(on_node).collect();
        chosen.fill(false);
        new.iter().for_each(|&core| chosen[core] = true);
        let kept: Vec<Option<usize>> = (0..new.len())
            .map(|vcpu| old.get(vcpu).copied().filter(|&core| std::mem::take(&mut chosen[core])))
            .collect();
        let mut spare = new.into_iter().filter(|&core| chosen[core]);
        kept.into_iter().filter_map(|core| core.or_else(|| spare.next())).collect()
    }

    fn rank(&self, seat: &Seat) -> Rank {
        let (host, vcpus) = (self.rules.host, seat.cores.len());
        let servers = seat.servers(host);
        let vcpus_with = |has: fn(Friction) -> bool| {
            seat.nodes.iter().filter(|(node, _)| has(self.friction[*node])).map(|(_, vcpus)| vcpus).sum()
        };
        let distance = (10.0 * seat.mean_distance(host)).round() as u64;
        let felt = self.rules.requests[self.vm].sensitive || servers.len() > 1 || self.before.is_some();
        let on_servers = servers.iter().flat_map(|&server| &host.servers[server]);
        Rank {
            servers: servers.len(),
            clashing_vcpus: vcpus_with(|friction| friction.clash),
            intruding_vcpus: vcpus_with(|friction| friction.intrusion),
            felt_distance: if felt { distance } else { 0 },
            moved_vcpus: self.before.map_or(0, |before| seat.moved_from(before)),
            nodes: seat.nodes.len(),
            cores_left_on_servers: on_servers.map(|&node| self.free[node]).sum::<usize>() - vcpus,
            cores_left_on_nodes: seat.core_nodes().map(|node| self.free[node]).sum::<usize>() - vcpus,
            distance,
        }
    }
}
