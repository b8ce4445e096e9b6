//! Lines 2 to 11: a new VM takes a good free slot, or running VMs are reshuffled to make one.

use super::faults::{self, Faults};
use super::remap::{self, Configuration};
use super::rules::Rules;
use crate::layout::Layout;
use crate::mappers::Cloud;
use crate::views::DecisionStep;
use numalab_base::prose;

pub fn admit(cloud: &mut Cloud, rules: &Rules, vm: usize) {
    let Some(plain) = Configuration::new(rules, cloud.layout, vm, &[]) else { return };
    let good = Faults { servers: cloud.solos[vm].map_or(1, |solo| solo.servers), ..Faults::default() };
    let flaw = flaw(cloud, rules, &plain.layout, vm, good);
    let reshuffled = flaw.as_ref().and_then(|_| reshuffle(rules, cloud.layout, vm, &plain, good));
    let (step, reason) = match (flaw, &reshuffled) {
        (None, _) => (DecisionStep::Map, merits(cloud, &plain.layout, vm)),
        (Some(flaw), None) => {
            (DecisionStep::Map, format!("Moving other VMs would not give it a better place, so it {flaw}."))
        }
        (Some(flaw), Some(_)) => {
            (DecisionStep::Reshuffle, format!("Other VMs make room for it. Otherwise it {flaw}."))
        }
    };
    let chosen = reshuffled.unwrap_or(plain);
    *cloud.layout = chosen.layout;
    for (other, count) in chosen.moved {
        let reason = format!("It makes room for {}.", cloud.requests[vm].name);
        cloud.note(DecisionStep::Reshuffle, other, &cloud.move_in_words(other, count), reason);
    }
    cloud.note(step, vm, &format!("goes to {}", cloud.place_of(vm)), reason);
}

/// The least that gives the newcomer a good slot, or else the best one, and leaves no other VM worse off.
fn reshuffle(
    rules: &Rules,
    now: &Layout,
    vm: usize,
    plain: &Configuration,
    good: Faults,
) -> Option<Configuration> {
    let faults = |tried: &Configuration| Faults::of_vm(rules, &tried.layout, vm).grave();
    let (mut best, mut least) = (None, faults(plain));
    // Memory that stays ties a VM to its servers, so only those with room for the newcomer can be rearranged.
    let has_room = |server: &usize| {
        let nodes = &rules.host.servers[*server];
        rules.memory_follows || nodes.iter().any(|&node| now.free_cores(rules.host, node).next().is_some())
    };
    let servers: Vec<usize> = (0..rules.host.servers.len()).filter(has_room).collect();
    for group in remap::groups_on(rules, now, &servers, vm).into_iter().take(remap::most_tries(rules)) {
        let Some(tried) = Configuration::new(rules, now, vm, &group) else { continue };
        // Only fewer servers are worth taking a sensitive VM further from its memory.
        let is_near = faults(&tried).servers < faults(plain).servers
            || tried.keeps_the_sensitive_near(rules, &plain.layout);
        if faults(&tried) < least && is_near && tried.spares_others(rules, now, vm) {
            least = faults(&tried);
            best = Some(tried);
        }
        if least <= good {
            break;
        }
    }
    best
}

/// Why a slot is not good, to follow “it”.
fn flaw(cloud: &Cloud, rules: &Rules, layout: &Layout, vm: usize, good: Faults) -> Option<String> {
    let servers = Faults::of_vm(rules, layout, vm).servers;
    if servers > good.servers {
        return Some(format!("spans {servers} servers instead of {}", good.servers));
    }
    let (other, friction) = faults::frictions(rules, layout, vm).max_by_key(|(_, friction)| *friction)?;
    let other = &cloud.requests[other];
    Some(match friction.clash {
        true => format!("shares a cache with {}, a {}", other.name, other.class.name()),
        false => format!("is nearer to {} than an affinity rule allows", other.name),
    })
}

fn merits(cloud: &Cloud, layout: &Layout, vm: usize) -> String {
    let (servers, near) = layout.seat(vm).map_or((0, true), |seat| {
        (
            seat.servers(cloud.host).len(),
            seat.memory_nodes().all(|home| seat.core_nodes().any(|node| node == home)),
        )
    });
    format!(
        "The place is good for a {}: {}, no incompatible neighbour, and {}.",
        cloud.requests[vm].class.name(),
        prose::counted(servers as f64, "server"),
        if near { "its memory on its own nodes" } else { "the nearest memory that it may take" }
    )
}
