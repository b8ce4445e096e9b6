//! A scheduler to which vCPUs are threads and all cores are alike.

use super::{Cloud, Entry, Mapper};
use crate::views::DecisionStep;
use numalab_base::{Random, prose};
use numalab_lab::{ParameterInfo, PolicyInfo};

const CHOICES: ParameterInfo = ParameterInfo::number(
    "choices",
    "Cores looked at",
    [1.0, 2.0, 64.0],
    "",
    "A vCPU that wakes goes to the least loaded of this many cores, picked at random.",
);
const WAKES: ParameterInfo = ParameterInfo::number(
    "wakes_per_s",
    "Fresh starts",
    [0.0, 0.05, 100.0],
    "per s",
    "How often a vCPU wakes to find its core taken, and is placed afresh.",
);
const BALANCES: ParameterInfo = ParameterInfo::number(
    "balances_per_s",
    "Load balancing",
    [0.0, 0.2, 100.0],
    "per s",
    "How often a vCPU that shares its core looks for a less loaded one.",
);

pub const ENTRY: Entry = Entry {
    info: PolicyInfo::new(
        ["vanilla", "Vanilla"],
        false,
        &[CHOICES, WAKES, BALANCES],
        "An ordinary scheduler with no pinning. It spreads vCPUs over all cores, ignores distance and caches, and may put two on one core. Memory stays where it was first touched.",
    ),
    start: || Box::new(Vanilla),
};

#[derive(Clone)]
struct Vanilla;

fn least_loaded(load: &[u32], choices: f64, random: &mut Random) -> usize {
    (0..choices as usize).map(|_| random.below(load.len())).min_by_key(|&core| load[core]).unwrap_or(0)
}

impl Mapper for Vanilla {
    fn overbooks(&self) -> bool {
        true
    }

    fn admit(&mut self, cloud: &mut Cloud, vm: usize) {
        let (request, mut load) = (&cloud.requests[vm], cloud.layout.load().to_vec());
        let place = |_| {
            let core = least_loaded(&load, cloud.parameters.number(&CHOICES), cloud.random);
            load[core] += 1;
            core
        };
        let cores = (0..request.vcpus).map(place).collect();
        let seat = cloud.layout.touched_from(cloud.host, cores, request.memory_mib);
        let what = format!("starts on {}", prose::counted(seat.nodes.len() as f64, "node"));
        cloud.layout.set(vm, Some(seat));
        let reason = "Each vCPU takes a lightly loaded core, wherever it is, and its memory stays there.";
        cloud.note(DecisionStep::Place, vm, &what, reason.into());
    }

    fn tick(&mut self, cloud: &mut Cloud) {
        let odds = |rate: &ParameterInfo| 1.0 - libm::exp(-cloud.parameters.number(rate) * cloud.epoch_s);
        let (wakes, balances, choices) = (odds(&WAKES), odds(&BALANCES), cloud.parameters.number(&CHOICES));
        let mut load = cloud.layout.load().to_vec();
        let running: Vec<_> = cloud.layout.seated().map(|(vm, seat)| (vm, seat.cores.clone())).collect();
        for (vm, mut cores) in running {
            for core in &mut cores {
                let wakes = cloud.random.chance(wakes);
                if wakes || load[*core] > 1 && cloud.random.chance(balances) {
                    load[*core] -= 1;
                    let other = least_loaded(&load, choices, cloud.random);
                    if wakes || load[other] < load[*core] {
                        *core = other;
                    }
                    load[*core] += 1;
                }
            }
            cloud.layout.repin(cloud.host, vm, cores);
        }
    }
}
