//! New configurations: a few VMs give up their seats and take the best free ones, in turn.

use super::faults::{self, Faults};
use super::rules::Rules;
use super::slots;
use crate::layout::Layout;
use itertools::Itertools;
use numalab_base::Ordered;
use std::cell::LazyCell;

/// Groups of VMs tried for one decision, on the paper's machine. A larger machine gets fewer.
const MOST_TRIES: usize = 60;
const USUAL_CORES: usize = 288;
/// A VM is not moved to bring it nearer to its memory by less than this share.
const WORTHWHILE: f64 = 0.05;

pub struct Configuration {
    pub layout: Layout,
    /// Each running VM that it changes, and how many of its vCPUs move.
    pub moved: Vec<(usize, usize)>,
}

impl Configuration {
    /// `first` chooses first, then `others`. None if one of them finds no seat.
    pub fn new(rules: &Rules, now: &Layout, first: usize, others: &[usize]) -> Option<Self> {
        let (mut layout, movers) = (now.clone(), || [first].into_iter().chain(others.iter().copied()));
        for vm in movers() {
            match rules.memory_follows {
                true => layout.set(vm, None),
                false => layout.repin(rules.host, vm, Vec::new()),
            }
        }
        for vm in movers() {
            layout.set(vm, Some(slots::best(rules, &layout, vm, now.seat(vm))?));
        }
        let moved = movers().filter_map(|vm| {
            let (before, after) = (now.seat(vm)?, layout.seat(vm)?);
            (!after.is_where(before)).then(|| (vm, after.moved_from(before)))
        });
        Some(Self { moved: moved.collect(), layout })
    }

    pub fn moved_vcpus(&self) -> usize {
        self.moved.iter().map(|(_, vcpus)| vcpus).sum()
    }

    pub fn keeps_the_sensitive_near(&self, rules: &Rules, instead: &Layout) -> bool {
        let mut sensitive = self.layout.seated().filter(|(vm, _)| rules.requests[*vm].sensitive);
        sensitive.all(|(vm, seat)| {
            instead
                .seat(vm)
                .is_none_or(|other| seat.mean_distance(rules.host) <= other.mean_distance(rules.host) + 1e-9)
        })
    }

    /// Whether no VM but `except` has graver faults than it had.
    pub fn spares_others(&self, rules: &Rules, now: &Layout, except: usize) -> bool {
        let grave = |layout: &Layout, vm: usize| Faults::of_vm(rules, layout, vm).grave();
        self.moved.iter().all(|&(vm, _)| vm == except || grave(&self.layout, vm) <= grave(now, vm))
    }
}

pub fn most_tries(rules: &Rules) -> usize {
    (MOST_TRIES * USUAL_CORES / rules.host.node_of.len()).clamp(4, MOST_TRIES)
}

/// Groups of running VMs that share one of the servers, with the fewest vCPUs first. Within a group the
/// largest comes first, since it is the hardest to seat.
pub fn groups_on(rules: &Rules, layout: &Layout, servers: &[usize], except: usize) -> Vec<Vec<usize>> {
    let vcpus = |vm: &usize| rules.requests[*vm].vcpus;
    let mut groups = Vec::new();
    for server in servers {
        let here =
            layout.seated().filter(|(vm, seat)| *vm != except && seat.servers(rules.host).contains(server));
        let here: Vec<usize> = here.map(|(vm, _)| vm).ordered_by_key(vcpus).collect();
        for size in 1..=rules.most_moves {
            let of_size = here.iter().copied().combinations(size).take(MOST_TRIES);
            groups.extend(of_size.map(|group| group.into_iter().rev().collect::<Vec<_>>()));
        }
    }
    groups.sort_by_cached_key(|group| (group.iter().map(vcpus).sum::<usize>(), group.len(), group.clone()));
    groups.dedup();
    groups
}

/// Of the configurations that help `vm` and pass `accept`, the one that leaves the fewest grave faults, and of
/// those the least reshuffle.
pub fn least_reshuffle(
    rules: &Rules,
    now: &Layout,
    vm: usize,
    accept: impl Fn(&Configuration) -> bool,
) -> Option<Configuration> {
    let seat = now.seat(vm)?;
    let shares_core = |other: usize| {
        now.seat(other).is_some_and(|theirs| theirs.cores.iter().any(|core| seat.cores.contains(core)))
    };
    let sharers = now
        .seated()
        .map(|(other, _)| other)
        .filter(|&other| other != vm && now.is_overbooked(seat) && shares_core(other));
    let in_the_way: Vec<usize> =
        faults::frictions(rules, now, vm).map(|(other, _)| other).chain(sharers).sorted().dedup().collect();
    // Summing the faults of all takes every pair of VMs, and most tries fail before they need that.
    let (own, all) = (Faults::of_vm(rules, now, vm), LazyCell::new(|| Faults::of_all(rules, now)));
    let judge = |(first, others): (usize, Vec<usize>)| {
        let tried = Configuration::new(rules, now, first, &others).filter(|tried| !tried.moved.is_empty())?;
        let own_after = Faults::of_vm(rules, &tried.layout, vm);
        let nearer = (own_after.distance as f64) < (1.0 - WORTHWHILE) * own.distance as f64;
        if !(own_after.grave() < own.grave() || own_after.grave() == own.grave() && nearer) || !accept(&tried)
        {
            return None;
        }
        let after = Faults::of_all(rules, &tried.layout);
        let is_fair = after.overbooked < all.overbooked || tried.spares_others(rules, now, vm);
        (after < *all && is_fair).then(|| ((after.grave(), tried.moved_vcpus(), after.distance), tried))
    };
    // The VM moves, or those in its way do; failing that, it and others trade places.
    let mut direct = vec![(vm, Vec::new())];
    if rules.most_moves > 0 {
        direct.extend(in_the_way.iter().take(most_tries(rules)).map(|&other| (other, Vec::new())));
    }
    if (2..=rules.most_moves).contains(&in_the_way.len()) {
        direct.push((in_the_way[0], in_the_way[1..].to_vec()));
    }
    let best = direct.into_iter().filter_map(judge).min_by_key(|(rank, _)| *rank);
    let traded = || {
        let groups =
            groups_on(rules, now, &seat.servers(rules.host), vm).into_iter().take(most_tries(rules) / 2);
        let orders = groups.flat_map(|group| {
            let with_vm: Vec<usize> = group[1..].iter().copied().chain([vm]).collect();
            [(group[0], with_vm), (vm, group)]
        });
        orders.into_iter().find_map(judge)
    };
    best.or_else(traded).map(|(_, configuration)| configuration)
}
