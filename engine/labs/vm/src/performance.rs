//! How fast each VM runs where it sits. Shared caches set the misses, the traffic model their latency, and
//! both the rate of accesses, which in turn divides the caches: this finds the fixed point.

use crate::applications::Application;
use crate::cache::{self, Tenant};
use crate::host::{Host, MIB};
use crate::layout::{self, Layout, Seat};
use numalab_model::machine::LINE_BYTES;
use numalab_model::traffic::network::{Network, Solution};
use numalab_model::traffic::{Client, Routing, teamwork};
use std::rc::Rc;

const MAX_ROUNDS: usize = 60;
const TOLERANCE: f64 = 2e-3;

/// A running VM during one epoch.
pub struct Load<'a> {
    pub vm: usize,
    pub application: &'a Application,
    /// Where its memory really is, by node.
    pub resident_mib: &'a [f64],
    /// Multiplies its cache accesses.
    pub intensity: f64,
    /// By vCPU: it has come from another node, or just started.
    pub cold: &'a [bool],
    /// The share of its time that page copies take.
    pub stalled: f64,
    /// Instructions per nanosecond of one running vCPU, as a first guess.
    pub guess: f64,
}

/// The vCPUs of one VM on one node.
#[derive(Debug, Clone, Default)]
pub struct Group {
    pub vm: usize,
    pub node: usize,
    pub vcpus: f64,
    /// Cores' worth of time that they get.
    pub cores: f64,
    pub instructions_per_ns: f64,
    pub misses_per_instruction: f64,
    pub cache_lines: f64,
    /// A miss's time on the way, with queues at links; and in the queue at its controller.
    pub travel_ns: f64,
    pub controller_ns: f64,
    /// The share of their time in which they do not wait for the VM's other vCPUs.
    pub undisturbed: f64,
}

/// The three lists run in step.
pub struct Epoch {
    pub groups: Vec<Group>,
    pub clients: Vec<Client>,
    pub solution: Solution,
}

pub struct Conditions<'a> {
    pub host: &'a Host,
    pub layout: &'a Layout,
    pub numa_aware: bool,
    pub span_ns: f64,
}

/// A group's part that stays fixed during the search.
struct Member<'a> {
    load: &'a Load<'a>,
    cold_share: f64,
}

pub fn solve(conditions: &Conditions, loads: &[Load], network: &mut Network) -> Epoch {
    let machine = &conditions.host.machine;
    let (members, mut groups, mut clients) = gather(conditions, loads);
    let (routing, mut solution) = (Rc::new(Routing::new(machine, &clients)), Solution::default());
    for _ in 0..MAX_ROUNDS {
        share_caches(conditions, &members, &mut groups);
        for ((client, group), Member { load, .. }) in clients.iter_mut().zip(&groups).zip(&members) {
            client.compute_ns =
                load.application.base_cpi / machine.spec.clock_ghz / group.misses_per_instruction;
        }
        let team = |load: &Load| {
            let own = groups.iter().enumerate().filter(|(_, group)| group.vm == load.vm);
            let members = own.map(|(client, &Group { vcpus, misses_per_instruction, .. })| {
                teamwork::Member { client, threads: vcpus, misses_per_instruction }
            });
            teamwork::Team::new(load.application.teamwork(), machine, members, &clients)
        };
        let teams = Vec::from_iter(loads.iter().filter_map(team));
        solution = network.solve_routed(machine, routing.clone(), &clients, &teams, conditions.span_ns);
        let mut change: f64 = 0.0;
        for (group, rate) in groups.iter_mut().zip(&solution.rates) {
            let instructions_per_ns = rate / group.misses_per_instruction;
            change = change.max((instructions_per_ns / group.instructions_per_ns - 1.0).abs());
            group.instructions_per_ns = instructions_per_ns;
        }
        if change < TOLERANCE {
            break;
        }
    }
    for ((group, client), latency_ns) in groups.iter_mut().zip(&clients).zip(&solution.latency_ns) {
        group.controller_ns = client.homes.iter().map(|(home, share)| share * solution.wait_ns[home]).sum();
        group.travel_ns = latency_ns - group.controller_ns;
    }
    groups.iter_mut().zip(&solution.undisturbed).for_each(|(group, share)| group.undisturbed = *share);
    Epoch { groups, clients, solution }
}

/// By node, so that each cache's tenants lie together.
fn gather<'a>(conditions: &Conditions, loads: &'a [Load<'a>]) -> (Vec<Member<'a>>, Vec<Group>, Vec<Client>) {
    let Conditions { host, layout, numa_aware, .. } = *conditions;
    let mut all = Vec::new();
    for (load, seat) in loads.iter().filter_map(|load| Some((load, layout.seat(load.vm)?))) {
        for (&(node, vcpus), homes) in seat.nodes.iter().zip(homes(host, seat, load.resident_mib, numa_aware))
        {
            let here = || seat.cores.iter().zip(load.cold).filter(|(core, _)| host.node_of[**core] == node);
            let cores: f64 = here().map(|(&core, _)| 1.0 / f64::from(layout.load()[core])).sum();
            let (vcpus, active) = (vcpus as f64, cores * (1.0 - load.stalled));
            let member =
                Member { load, cold_share: here().filter(|(_, cold)| **cold).count() as f64 / vcpus };
            let instructions_per_ns = load.guess * active;
            let group = Group { vm: load.vm, node, vcpus, cores, instructions_per_ns, ..Group::default() };
            let (outstanding, write_share) =
                (load.application.outstanding_misses, load.application.write_pct / 100.0);
            all.push((
                member,
                group,
                Client {
                    node,
                    compute_ns: 0.0,
                    outstanding,
                    active,
                    write_share,
                    homes: homes.into_iter().collect(),
                },
            ));
        }
    }
    all.sort_by_key(|(_, group, _)| group.node);
    all.into_iter().collect()
}

/// For each node of the seat, the share of its requests that each node serves.
fn homes(host: &Host, seat: &Seat, resident_mib: &[f64], numa_aware: bool) -> Vec<Vec<f64>> {
    let total: f64 = resident_mib.iter().sum();
    let mut left: Vec<f64> = resident_mib.iter().map(|mib| mib / total).collect();
    if !numa_aware {
        return vec![left; seat.nodes.len()];
    }
    // Each vCPU works on an equal part of the memory: the nearest that it could get when that was laid out.
    let firsts = layout::counted(host, &seat.first_nodes);
    let mut wanted: Vec<f64> =
        firsts.iter().map(|(_, vcpus)| *vcpus as f64 / seat.cores.len() as f64).collect();
    let held = |first| host.nodes().filter(|&home| resident_mib[home] > 0.0).map(move |home| (first, home));
    let mut pairs: Vec<(usize, usize)> = (0..firsts.len()).flat_map(held).collect();
    pairs.sort_by_key(|&(first, home)| host.distance(firsts[first].0, home));
    let mut parts = vec![vec![0.0; left.len()]; left.len()];
    for (first, home) in pairs {
        let (taken, (node, vcpus)) = (wanted[first].min(left[home]), firsts[first]);
        (wanted[first], left[home]) = (wanted[first] - taken, left[home] - taken);
        parts[node][home] = taken * seat.cores.len() as f64 / vcpus as f64;
    }
    let of_group = |&(node, vcpus): &(usize, usize)| {
        let here =
            || seat.cores.iter().zip(&seat.first_nodes).filter(|(core, _)| host.node_of[**core] == node);
        host.nodes()
            .map(|home| here().map(|(_, &first)| parts[first][home]).sum::<f64>() / vcpus as f64)
            .collect()
    };
    seat.nodes.iter().map(of_group).collect()
}

fn share_caches(conditions: &Conditions, members: &[Member], groups: &mut [Group]) {
    let mut first = 0;
    for sharers in groups.chunk_by_mut(|a, b| a.node == b.node) {
        let members = &members[first..first + sharers.len()];
        first += sharers.len();
        let per_instruction = |load: &Load| load.intensity * load.application.accesses_pki / 1000.0;
        let tenant = |(group, Member { load, .. }): (&Group, &Member)| {
            let (rate, streaming) =
                (group.instructions_per_ns * per_instruction(load), load.application.streaming_pct / 100.0);
            let working_set = group.vcpus * load.application.working_set_mib * MIB / LINE_BYTES;
            Tenant { working_set, reuse_rate: rate * (1.0 - streaming), stream_rate: rate * streaming }
        };
        let tenants: Vec<Tenant> = sharers.iter().zip(members).map(tenant).collect();
        let stay_ns = cache::stay_ns(&tenants, conditions.host.cache_lines(sharers[0].node));
        for ((group, tenant), member) in sharers.iter_mut().zip(&tenants).zip(members) {
            // A cold vCPU must first fetch what it would otherwise have found in the cache.
            let accesses = (tenant.reuse_rate + tenant.stream_rate) * conditions.span_ns;
            let refetched = member.cold_share * tenant.useful_lines(stay_ns) / accesses;
            group.misses_per_instruction =
                per_instruction(member.load) * (tenant.miss_ratio(stay_ns) + refetched).min(1.0);
            group.cache_lines = tenant.lines(stay_ns);
        }
    }
}
