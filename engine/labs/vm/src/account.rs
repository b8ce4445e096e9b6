//! What a VM got done, and what it would have with fewer of its troubles. Every field adds up.

use crate::applications::Application;
use crate::host::Host;
use crate::performance::Group;
use crate::steady::Steady;
use crate::views::Performance;
use numalab_model::traffic::Client;

#[derive(Debug, Clone, Copy, Default)]
pub struct Account {
    /// Instructions: of the solo run; of that run with this share of the cores; and with this way to memory and to its other vCPUs too.
    pub solo: f64,
    pub after_overbooking: f64,
    pub after_distance: f64,
    pub instructions: f64,
    pub cycles: f64,
    pub misses: f64,
    pub off_server_misses: f64,
    /// Summed over the misses.
    pub latency_ns: f64,
}

impl Account {
    /// `vcpus` are those of the whole VM.
    pub fn of_group(
        host: &Host,
        (group, client): (&Group, &Client),
        application: &Application,
        solo: &Steady,
        vcpus: usize,
        span_ns: f64,
    ) -> Self {
        let clock_ghz = host.machine.spec.clock_ghz;
        let instruction_ns = |travel_ns: f64| {
            application.base_cpi / clock_ghz
                + solo.misses_per_instruction * (travel_ns + solo.controller_ns)
                    / application.outstanding_misses
        };
        let (per_vcpu, instructions) =
            (solo.instructions_per_ns * span_ns / vcpus as f64, group.instructions_per_ns * span_ns);
        let misses = instructions * group.misses_per_instruction;
        let is_elsewhere = |home: usize| host.server_of[home] != host.server_of[group.node];
        Self {
            solo: per_vcpu * group.vcpus,
            after_overbooking: per_vcpu * group.cores,
            after_distance: per_vcpu * group.cores * instruction_ns(solo.travel_ns)
                / instruction_ns(group.travel_ns)
                * (group.undisturbed / solo.undisturbed),
            instructions,
            cycles: group.cores * span_ns * clock_ghz,
            misses,
            off_server_misses: misses * client.homes.share_where(is_elsewhere),
            latency_ns: misses * (group.travel_ns + group.controller_ns),
        }
    }

    pub fn add(&mut self, other: &Self, weight: f64) {
        self.solo += weight * other.solo;
        self.after_overbooking += weight * other.after_overbooking;
        self.after_distance += weight * other.after_distance;
        self.instructions += weight * other.instructions;
        self.cycles += weight * other.cycles;
        self.misses += weight * other.misses;
        self.off_server_misses += weight * other.off_server_misses;
        self.latency_ns += weight * other.latency_ns;
    }

    pub fn sum<'a>(all: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        all.into_iter().for_each(|one| sum.add(one, 1.0));
        sum
    }

    /// Each VM that has run counts alike, whatever its size and however long it ran.
    pub fn mean<'a>(all: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        all.into_iter().filter(|one| one.solo > 0.0).for_each(|one| sum.add(one, 1.0 / one.solo));
        sum
    }

    /// None until it has run.
    pub fn performance(&self) -> Option<Performance> {
        (self.solo > 0.0).then(|| Performance {
            relative: self.instructions / self.solo,
            overbooking: self.after_overbooking / self.solo,
            distance: self.after_distance / self.after_overbooking,
            interference: self.instructions / self.after_distance,
            ipc: self.instructions / self.cycles,
            mpki: 1e3 * self.misses / self.instructions,
            latency_ns: self.latency_ns / self.misses,
            off_server_pct: 100.0 * self.off_server_misses / self.misses + 0.0,
        })
    }
}
