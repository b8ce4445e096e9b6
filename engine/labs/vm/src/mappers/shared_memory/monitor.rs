//! Lines 12 to 29: find the VMs that fall short, remap them worst first, and learn what the moves brought.

use super::faults::{self, Faults};
use super::remap::{self, Configuration};
use super::rules::Rules;
use super::tuning::{INTERVAL, LEARNING, LEAST_BENEFIT, THRESHOLD};
use crate::layout::{Layout, Seat};
use crate::mappers::{Cloud, Counters};
use crate::views::{DecisionStep, Isolation};
use numalab_base::{Order, prose};
use std::cell::LazyCell;
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub enum Gauge {
    Ipc,
    Misses,
}

#[derive(Clone)]
pub struct Monitor {
    gauge: Gauge,
    /// The time and the counters of the last look.
    last: Option<(f64, Vec<Counters>)>,
    deviations: BTreeMap<usize, f64>,
    /// What VMs were given. No later remap takes it away, which is what keeps them from going to and fro.
    granted: BTreeMap<usize, Isolation>,
    /// VMs for which nothing better was found, and whether that still stands.
    stuck: BTreeMap<usize, bool>,
    /// Moves whose outcome the next look will show: the VM, what it gained, and its deviation before.
    trials: Vec<(usize, Isolation, f64)>,
}

impl Monitor {
    pub fn new(gauge: Gauge) -> Self {
        let (deviations, granted, stuck) = Default::default();
        Self { gauge, last: None, deviations, granted, stuck, trials: Vec::new() }
    }

    pub fn start_afresh(&mut self) {
        self.granted.clear();
        self.reconsider();
    }

    fn reconsider(&mut self) {
        self.stuck.values_mut().for_each(|stands| *stands = false);
    }

    pub fn deviation(&self, vm: usize) -> Option<f64> {
        self.deviations.get(&vm).copied()
    }

    pub fn tick(&mut self, cloud: &mut Cloud, memory_follows: bool) {
        let now = || (cloud.now_s, cloud.counters.to_vec());
        // While memory is on its way, the counters show the copy and not the layout.
        let (since_s, before) = match &self.last {
            Some(last) if !cloud.copying || cloud.layout.overbooked_cores() > 0 => last,
            _ => self.last.insert(now()),
        };
        if cloud.now_s - since_s < cloud.parameters.number(&INTERVAL) - 1e-6 {
            return;
        }
        let measured = cloud
            .layout
            .seated()
            .filter_map(|(vm, _)| Some((vm, self.gauge.deviation(cloud, vm, before[vm])?)));
        self.deviations = measured.collect();
        self.last = Some(now());
        self.learn(cloud);

        let (threshold, start) = (cloud.parameters.number(&THRESHOLD) / 100.0, cloud.layout.clone());
        // Counters stand still while a vCPU waits for its core, so overbooking is read from the layout.
        let is_overbooked = |vm: usize| start.seat(vm).is_some_and(|seat| start.is_overbooked(seat));
        let mut affected: Vec<(usize, f64)> =
            self.deviations.iter().map(|(&vm, &deviation)| (vm, deviation)).collect();
        affected.retain(|&(vm, deviation)| deviation >= threshold || is_overbooked(vm));
        affected.order_by(|a, b| b.1.total_cmp(&a.1));
        self.stuck.retain(|vm, _| affected.iter().any(|(other, _)| other == vm));
        for &(vm, deviation) in affected.iter().filter(|(vm, _)| !self.stuck.contains_key(vm)) {
            let reason = self.gauge.complaint(deviation, threshold, is_overbooked(vm));
            cloud.note(DecisionStep::Affected, vm, "is slowed down", reason);
        }
        for &(vm, _) in &affected {
            // An earlier move of this round may have cured it; the next look will tell.
            let is_as_measured = company(cloud.layout, vm).eq(company(&start, vm));
            if is_as_measured && self.stuck.get(&vm) != Some(&true) {
                self.remap(cloud, vm, memory_follows);
            }
        }
        for (vm, deviation) in affected.into_iter().filter(|(_, deviation)| *deviation >= threshold) {
            let gained = faults::isolation_of(cloud.host, cloud.layout, vm);
            let gained = gained.filter(|_| gained > faults::isolation_of(cloud.host, &start, vm));
            self.trials.extend(gained.map(|level| {
                (vm, self.granted.get(&vm).map_or(level, |given| level.min(*given)), deviation)
            }));
        }
    }

    fn remap(&mut self, cloud: &mut Cloud, vm: usize, memory_follows: bool) {
        let mut rules = Rules::of(cloud, memory_follows);
        self.granted
            .iter()
            .for_each(|(&other, &level)| rules.isolation[other] = rules.isolation[other].max(Some(level)));
        let repaired = remap::least_reshuffle(&rules, cloud.layout, vm, |_| true);
        let (chosen, purpose) = match repaired {
            Some(chosen) => {
                let purpose = repair_in_words(&rules, cloud.layout, &chosen.layout, vm);
                (chosen, purpose)
            }
            None => match isolate(cloud, &rules, vm) {
                Some((chosen, level, score)) => {
                    self.granted.insert(vm, level);
                    let name = &cloud.requests[vm].name;
                    (
                        chosen,
                        format!(
                            "gives {name} a {} of its own, for which its class scores {score:.1}",
                            level.name()
                        ),
                    )
                }
                None => {
                    if self.stuck.insert(vm, true).is_none() {
                        let reason =
                            "No available place is better for it without being worse for another VM.";
                        cloud.note(DecisionStep::Stay, vm, "stays", reason.into());
                    }
                    return;
                }
            },
        };
        self.stuck.remove(&vm);
        self.reconsider();
        let vcpus = prose::counted(chosen.moved_vcpus() as f64, "vCPU");
        *cloud.layout = chosen.layout;
        for (moved, count) in chosen.moved {
            let reason = format!("This is the smallest move ({vcpus}) that {purpose}.");
            cloud.note(DecisionStep::Remap, moved, &cloud.move_in_words(moved, count), reason);
        }
    }

    /// A move that removed all of the deviation scores 10, and one that removed none 1.
    fn learn(&mut self, cloud: &mut Cloud) {
        for (vm, level, before) in std::mem::take(&mut self.trials) {
            let Some(after) = self.deviation(vm) else { continue };
            let (class, removed) = (cloud.requests[vm].class, (1.0 - after / before).clamp(0.0, 1.0));
            let score = &mut cloud.benefit[class as usize][level as usize];
            let old = *score;
            *score += cloud.parameters.number(&LEARNING) / 100.0 * (1.0 + 9.0 * removed - old);
            let reason = format!(
                "A {} of its own removed {:.0}% of its slowdown, so the benefit score for a {} goes from {old:.1} to {score:.1}.",
                level.name(),
                100.0 * removed,
                class.name()
            );
            cloud.note(
                DecisionStep::Learn,
                vm,
                if removed > 0.5 { "has recovered" } else { "has gained little" },
                reason,
            );
        }
    }
}

impl Gauge {
    /// Positive is worse than in the solo run.
    fn deviation(self, cloud: &Cloud, vm: usize, before: Counters) -> Option<f64> {
        let (now, solo) = (cloud.counters[vm], cloud.solos[vm]?);
        let instructions = Some(now.instructions - before.instructions).filter(|count| *count > 0.0)?;
        Some(match self {
            Self::Ipc => 1.0 - instructions / (now.cycles - before.cycles) / solo.ipc,
            Self::Misses => (now.misses - before.misses) / instructions / solo.misses_per_instruction - 1.0,
        })
    }

    fn complaint(self, deviation: f64, threshold: f64, overbooked: bool) -> String {
        let (by, threshold_pct) = (prose::whole(100.0 * deviation), prose::percent(100.0 * threshold));
        let cores = if overbooked { " It also shares cores with another VM." } else { "" };
        match self {
            _ if deviation < threshold => {
                "It shares cores with another VM, which its counters cannot show.".into()
            }
            Self::Ipc => {
                format!(
                    "Its IPC is {by}% lower than when it runs alone. The mapper acts from {threshold_pct}.{cores}"
                )
            }
            Self::Misses => {
                format!(
                    "It has {by}% more cache misses per instruction than when it runs alone. The mapper acts from {threshold_pct}.{cores}"
                )
            }
        }
    }
}

/// A VM and those that share its nodes, with their seats.
fn company(layout: &Layout, vm: usize) -> impl Iterator<Item = (usize, &Seat)> {
    let is_own =
        move |node: usize| layout.seat(vm).is_some_and(|own| own.core_nodes().any(|other| other == node));
    layout.seated().filter(move |(_, seat)| seat.core_nodes().any(is_own))
}

/// With nothing to repair, the benefit matrix says whether more room is worth a move, and which.
fn isolate(cloud: &Cloud, rules: &Rules, vm: usize) -> Option<(Configuration, Isolation, f64)> {
    let (now, scores) = (&*cloud.layout, cloud.benefit[cloud.requests[vm].class as usize]);
    let has = faults::isolation_of(cloud.host, now, vm);
    let all = LazyCell::new(|| Faults::of_all(rules, now).grave());
    let is_promising = |&level: &Isolation| {
        Some(level) > has && scores[level as usize] >= cloud.parameters.number(&LEAST_BENEFIT)
    };
    let found = Isolation::ALL.into_iter().filter(is_promising).filter_map(|level| {
        let mut wider = rules.clone();
        wider.isolation[vm] = wider.isolation[vm].max(Some(level));
        let accept = |tried: &Configuration| {
            faults::isolation_of(cloud.host, &tried.layout, vm) >= Some(level)
                && tried.keeps_the_sensitive_near(rules, now)
                && Faults::of_all(&wider, &tried.layout).grave() <= *all
        };
        Some((remap::least_reshuffle(&wider, now, vm, accept)?, level, scores[level as usize]))
    });
    found.min_by(|a, b| a.0.moved_vcpus().cmp(&b.0.moved_vcpus()).then(b.2.total_cmp(&a.2)))
}

fn repair_in_words(rules: &Rules, before: &Layout, after: &Layout, vm: usize) -> String {
    let (old, new, name) =
        (Faults::of_vm(rules, before, vm), Faults::of_vm(rules, after, vm), &rules.requests[vm].name);
    let left =
        |&(other, _): &(usize, _)| faults::frictions(rules, after, vm).all(|(still, _)| still != other);
    let parted: Vec<String> = faults::frictions(rules, before, vm)
        .filter(left)
        .map(|(other, _)| rules.requests[other].name.clone())
        .collect();
    let gains = [
        (new.overbooked < old.overbooked).then(|| format!("gives {name} cores of its own")),
        (new.servers < old.servers)
            .then(|| format!("puts {name} on {}", prose::counted(new.servers as f64, "server"))),
        (!parted.is_empty()).then(|| format!("separates {name} from {}", prose::and(&parted))),
    ];
    let gains: Vec<String> = gains.into_iter().flatten().collect();
    if gains.is_empty() { format!("brings {name} nearer to its memory") } else { prose::and(&gains) }
}
