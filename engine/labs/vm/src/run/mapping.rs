//! The start of an epoch: departures, changes of the scenario, the mapper's turn, arrivals and moves by hand.

use super::Run;
use crate::mappers::{Cloud, Counters, Mapper};
use crate::views::{Decision, DecisionStep};
use crate::{limits, solo};
use numalab_base::Order;
use numalab_lab::Simulation;
use std::rc::Rc;

impl Run {
    pub(super) fn map(&mut self) {
        let (plan, now) = (self.plan.clone(), self.epoch);
        let (work, first_period) = (&plan.work, self.period + 1);
        for (vm, guest) in work.guests.iter().enumerate() {
            if guest.leaves_s.is_some_and(|at_s| work.epoch_at(at_s) <= now) && self.layout.seat(vm).is_some()
            {
                self.layout.set(vm, None);
                self.residence.mib[vm].clear();
                self.disturb(
                    DecisionStep::Leave,
                    Some(vm),
                    "leaves",
                    "Its cores and memory are free again.".into(),
                );
            }
        }
        while plan.periods.get(self.period + 1).is_some_and(|next| work.epoch_at(next.at_s) <= now) {
            self.enter_next_period();
        }
        self.let_mapper(|mapper, cloud| mapper.tick(cloud));
        let mut arrivals: Vec<usize> =
            (0..work.guests.len()).filter(|&vm| work.epoch_at(work.guests[vm].arrives_s) == now).collect();
        arrivals.order_by(|&a, &b| {
            let rank =
                |vm: usize| work.guests[vm].nodes.is_empty().then(|| self.mapper.rank(&work.requests[vm]));
            work.guests[a].arrives_s.total_cmp(&work.guests[b].arrives_s).then(rank(a).cmp(&rank(b)))
        });
        arrivals.into_iter().for_each(|vm| self.admit(vm));
        // After the mapper's turn, so that it takes an epoch to show in the counters.
        for period in &plan.periods[first_period..=self.period] {
            period.hand_move.into_iter().for_each(|(vm, node)| self.move_by_hand(vm, node));
        }
    }

    fn enter_next_period(&mut self) {
        let plan = self.plan.clone();
        let (before, next) = (&plan.periods[self.period], &plan.periods[self.period + 1]);
        self.period += 1;
        if before.mapper.info.id != next.mapper.info.id {
            self.mapper = (next.mapper.start)();
        }
        // A score that is set replaces what was learned; the others stay.
        let (old, new) = (before.benefit.scores(), next.benefit.scores());
        let cells =
            self.benefit.as_flattened_mut().iter_mut().zip(old.as_flattened().iter().zip(new.as_flattened()));
        cells.filter(|(_, (old, new))| old != new).for_each(|(score, (_, new))| *score = *new);
        if next.hand_move.is_none() {
            self.disturb(
                DecisionStep::ByHand,
                None,
                &next.change,
                "This change was made during the run.".into(),
            );
        }
    }

    fn admit(&mut self, vm: usize) {
        let plan = self.plan.clone();
        let (guest, host) = (&plan.work.guests[vm], &plan.host);
        let by_hand = !guest.nodes.is_empty();
        if let Some(shortage) = self.layout.shortage(&guest.request, by_hand || self.mapper.overbooks()) {
            self.vms[vm].refusal = Some(shortage.clone());
            self.counts.refused += 1.0;
            return self.note(DecisionStep::Refuse, Some(vm), "is refused", shortage);
        }
        let shape = |vm: usize| {
            let guest = &plan.work.guests[vm];
            (&guest.application, guest.request.vcpus, guest.request.memory_mib)
        };
        let of_twin =
            (0..self.vms.len()).find_map(|other| self.solos[other].filter(|_| shape(other) == shape(vm)));
        self.solos[vm] =
            of_twin.or_else(|| solo::solo(host, &guest.request, &guest.application, plan.work.numa_aware));
        if by_hand {
            let cores = self.layout.cores_by_hand(host, &guest.nodes, guest.request.vcpus);
            let seat = self.layout.touched_from(host, cores, guest.request.memory_mib);
            let what = format!("starts on {}", host.in_words(seat.core_nodes()));
            self.layout.set(vm, Some(seat));
            self.note(DecisionStep::ByHand, Some(vm), &what, "The scenario pins it there.".into());
        } else {
            self.let_mapper(|mapper, cloud| mapper.admit(cloud, vm));
        }
        self.mapper.disturbed();
        if let Some(seat) = self.layout.seat(vm) {
            self.residence.allocate(host, vm, &seat.memory_mib);
        }
    }

    fn move_by_hand(&mut self, vm: usize, node: usize) {
        let plan = self.plan.clone();
        let (host, vcpus) = (&plan.host, plan.work.requests[vm].vcpus);
        if self.layout.seat(vm).is_none() {
            return self.note(DecisionStep::ByHand, Some(vm), "cannot be moved", "It is not running.".into());
        }
        self.layout.repin(host, vm, Vec::new());
        self.layout.repin(host, vm, self.layout.cores_by_hand(host, &[node], vcpus));
        let Some(seat) = self.layout.seat(vm) else { return };
        let what = format!("is moved by hand to {}", host.in_words(seat.core_nodes()));
        let crowding = if self.layout.is_overbooked(seat) {
            " Too few cores are free there, so it shares some."
        } else {
            ""
        };
        let reason = format!("Its memory stays on {}.{crowding}", host.in_words(seat.memory_nodes()));
        self.disturb(DecisionStep::ByHand, Some(vm), &what, reason);
    }

    /// Shows the mapper the cloud, and counts the running VMs that it moves.
    fn let_mapper(&mut self, act: impl FnOnce(&mut dyn Mapper, &mut Cloud)) {
        let (before, period, mut decisions) =
            (self.layout.clone(), &self.plan.periods[self.period], Vec::new());
        let counters = self.vms.iter().map(|vm| Counters {
            instructions: vm.total.instructions,
            cycles: vm.total.cycles,
            misses: vm.total.misses,
        });
        let mut cloud = Cloud {
            now_s: self.time_s(),
            epoch_s: self.plan.work.epoch_s,
            host: &period.host,
            requests: &self.plan.work.requests,
            solos: &self.solos,
            counters: &counters.collect::<Vec<_>>(),
            classes: &period.classes,
            parameters: &period.parameters,
            copying: before.seated().any(|(vm, _)| self.residence.misplaced_mib(&before, vm) > 0.0),
            benefit: &mut self.benefit,
            layout: &mut self.layout,
            random: &mut self.random,
            decisions: &mut decisions,
        };
        act(self.mapper.as_mut(), &mut cloud);
        // A copy that is under way goes on under the next mapper.
        self.copy_gbps = self.mapper.copy_gbps(&period.parameters).unwrap_or(self.copy_gbps);
        for (vm, _) in
            before.seated().filter(|&(vm, seat)| self.layout.seat(vm).is_some_and(|now| !now.is_where(seat)))
        {
            self.vms[vm].remaps += 1;
            self.counts.remaps += 1.0;
        }
        decisions.into_iter().for_each(|decision| self.record(decision));
    }

    fn disturb(&mut self, step: DecisionStep, vm: Option<usize>, what: &str, reason: String) {
        self.mapper.disturbed();
        self.note(step, vm, what, reason);
    }

    fn note(&mut self, step: DecisionStep, vm: Option<usize>, what: &str, reason: String) {
        let title =
            vm.map_or_else(|| what.to_owned(), |vm| format!("{} {what}", self.plan.work.requests[vm].name));
        self.record(Decision { time_s: self.time_s(), step, vm: vm.map(|vm| vm as u32), title, reason });
    }

    fn record(&mut self, decision: Decision) {
        match self.decisions.len() < limits::VM_DECISIONS {
            true => self.decisions.push(Rc::new(decision)),
            false => self.decisions_left_out += 1,
        }
    }
}
