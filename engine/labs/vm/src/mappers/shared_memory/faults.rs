//! What is wrong with a layout, as far as the algorithm can tell without running it.

use super::rules::{Friction, Rules};
use crate::host::Host;
use crate::layout::{Layout, Seat};
use crate::views::Isolation;

const SENSITIVE_WEIGHT: f64 = 4.0;

/// The gravest first. Every remap lowers this order or grants a VM more room, so remapping comes to an end.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Faults {
    /// vCPUs that share their core.
    pub overbooked: usize,
    pub servers: usize,
    pub clashes: usize,
    pub intrusions: usize,
    /// From vCPUs to their memory, weighted by sensitivity.
    pub distance: u64,
}

impl Faults {
    pub fn of_vm(rules: &Rules, layout: &Layout, vm: usize) -> Self {
        let Some(seat) = layout.seat(vm) else { return Self::default() };
        let weight = if rules.requests[vm].sensitive { SENSITIVE_WEIGHT } else { 1.0 };
        let frictions: Vec<Friction> = frictions(rules, layout, vm).map(|(_, friction)| friction).collect();
        Self {
            overbooked: seat.cores.iter().filter(|&&core| layout.load()[core] > 1).count(),
            servers: seat.servers(rules.host).len(),
            clashes: frictions.iter().filter(|friction| friction.clash).count(),
            intrusions: frictions.iter().filter(|friction| friction.intrusion).count(),
            distance: (weight * seat.cores.len() as f64 * seat.mean_distance(rules.host)).round() as u64,
        }
    }

    pub fn of_all(rules: &Rules, layout: &Layout) -> Self {
        layout.seated().map(|(vm, _)| Self::of_vm(rules, layout, vm)).fold(Self::default(), |sum, one| Self {
            overbooked: sum.overbooked + one.overbooked,
            servers: sum.servers + one.servers,
            clashes: sum.clashes + one.clashes,
            intrusions: sum.intrusions + one.intrusions,
            distance: sum.distance + one.distance,
        })
    }

    /// Without the distance, which is a matter of degree.
    pub fn grave(self) -> Self {
        Self { distance: 0, ..self }
    }
}

/// The smallest part of the machine in which both have vCPUs.
fn shared(host: &Host, one: &Seat, other: &Seat) -> Option<Isolation> {
    one.core_nodes().flat_map(|a| other.core_nodes().filter_map(move |b| host.shared_by(a, b))).min()
}

/// The VMs that are in this one's way, and how.
pub fn frictions<'a>(
    rules: &'a Rules,
    layout: &'a Layout,
    vm: usize,
) -> impl Iterator<Item = (usize, Friction)> + 'a {
    let others = layout.seated().filter(move |(other, _)| *other != vm);
    let all = others.filter_map(move |(other, seat)| {
        Some((other, rules.friction(vm, other, shared(rules.host, layout.seat(vm)?, seat))))
    });
    all.filter(|(_, friction)| *friction != Friction::default())
}

/// The most that a VM has for itself.
pub fn isolation_of(host: &Host, layout: &Layout, vm: usize) -> Option<Isolation> {
    let own = layout.seat(vm)?;
    let others = layout.seated().filter(|(other, _)| *other != vm);
    let nearest = others.filter_map(|(_, seat)| shared(host, own, seat)).min();
    Isolation::ALL.into_iter().rfind(|&level| nearest.is_none_or(|nearest| level < nearest))
}
