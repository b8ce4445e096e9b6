//! Chooses at most one change for each target, the target that waits most first.
//!
//! Each choice is judged on the host as the earlier choices leave it, so together they overfill no node.

use super::candidates::{Candidate, candidates};
use super::effect::{Waiting, waiting};
use super::safety::{MARGIN_SHARE, Obstacle, obstacle};
use super::situation::{Load, Situation};
use super::verdict::Gain;
use itertools::Itertools;
use numalab_base::Order;
use numalab_tuning::{Change, Memory};

/// A predicted gain below this is within the model's error.
pub const WORTHWHILE_GAIN_PCT: f64 = 5.0;
/// Threads that wait for each other go at the pace of the slowest, so evening latencies out by this much pays.
const WORTHWHILE_EVENING_PCT: f64 = 15.0;
/// Seconds of stall saved each second. Less than 120 ms a minute is not worth touching a running program for.
pub const WORTHWHILE_SAVING: f64 = 0.002;
/// Changes whose gains are this close count as equal, and the gentlest is taken.
const EQUAL_GAIN_PCT: f64 = 3.0;
/// The change that was advised last is kept while it has this share of the best one's gain.
const KEPT_GAIN_SHARE: f64 = 0.5;
/// A bystander whose stall grows by this much is named.
const NOTICEABLE_LOSS_PCT: f64 = 1.0;

/// A change that is safe and worth making.
#[derive(Debug, Clone)]
pub struct Proposal {
    pub target: usize,
    pub policy: String,
    pub change: Change,
    /// Of the target's own stall.
    pub gain: Gain,
    /// Seconds a second, over the whole host.
    pub saving: f64,
    /// Before and after.
    pub latency_ns: [Option<f64>; 2],
    pub slowest_node_ns: [Option<f64>; 2],
    pub local_pct: [Option<f64>; 2],
    /// Other targets, with the percent by which their stall grows, if that is known.
    pub worse_off: Vec<(usize, Option<f64>)>,
    /// Why the target's memory was not moved instead, if that would have done as well.
    pub instead_of: Option<Obstacle>,
}

/// A change that would gain, and cannot be made.
#[derive(Debug, Clone)]
pub struct Blocked {
    pub target: usize,
    pub gain_pct: f64,
    pub obstacles: Vec<Obstacle>,
}

#[derive(Debug, Clone)]
pub struct Proposals {
    /// The one that saves most comes first.
    pub changes: Vec<Proposal>,
    pub blocked: Vec<Blocked>,
    /// The host with all the changes made.
    pub after: Situation,
    /// Seconds a second that all targets wait today.
    pub stall: f64,
}

pub struct Search {
    found: Proposals,
    waits: Vec<Waiting>,
    /// The targets that are still to be tried, the next one last.
    queue: Vec<usize>,
    /// Those that were sent to the back of the queue, which happens to each only once.
    put_off: Vec<usize>,
}

/// A candidate with its predicted effect.
struct Trial {
    candidate: Candidate,
    after: Situation,
    waits: Vec<Waiting>,
    /// What the whole host saves, in percent of the target's stall.
    net_pct: f64,
    obstacle: Option<Obstacle>,
}

fn total(waits: &[Waiting]) -> f64 {
    waits.iter().map(|own| own.stall).sum()
}

fn saved_pct(before: f64, after: f64) -> f64 {
    100.0 * (1.0 - after / before)
}

impl Search {
    pub fn new(situation: Situation) -> Self {
        let waits = waiting(&situation, 1.0);
        let least = if situation.load == Load::Sampled { WORTHWHILE_SAVING } else { 0.0 };
        let is_open = |&target: &usize| situation.targets[target].may_change && waits[target].stall > least;
        let mut queue = Vec::from_iter((0..waits.len()).rev().filter(is_open));
        queue.order_by(|&a, &b| waits[a].stall.total_cmp(&waits[b].stall));
        // Advice that stands is settled first, so that a newcomer's does not take its room.
        queue.order_by_key(|&target| situation.targets[target].advised.is_some());
        let found =
            Proposals { changes: Vec::new(), blocked: Vec::new(), after: situation, stall: total(&waits) };
        Self { found, waits, queue, put_off: Vec::new() }
    }

    /// Judges one more target. Says whether any was left.
    pub fn advance(&mut self) -> bool {
        self.queue.pop().map(|target| self.judge(target)).is_some()
    }

    pub fn finish(mut self) -> Proposals {
        while self.advance() {}
        self.found.changes.order_by(|a, b| b.saving.total_cmp(&a.saving));
        self.found
    }

    /// The candidates that would gain enough: those that are safe, and those with an obstacle.
    fn trials(&self, target: usize) -> (Vec<Trial>, Vec<Trial>) {
        let situation = &self.found.after;
        let trials = candidates(situation, &situation.targets[target]).into_iter().map(|candidate| {
            let after = situation.after(target, &candidate.change);
            let waits = waiting(&after, 1.0);
            let net_pct = 100.0 * (total(&self.waits) - total(&waits)) / self.waits[target].stall;
            let obstacle = obstacle(situation, target, &candidate.change);
            Trial { candidate, after, waits, net_pct, obstacle }
        });
        trials.filter(|trial| self.is_worthwhile(target, trial)).partition(|trial| trial.obstacle.is_none())
    }

    fn judge(&mut self, target: usize) {
        let (safe, mut blocked) = self.trials(target);
        blocked.order_by(|a, b| b.net_pct.total_cmp(&a.net_pct));
        // A restart for the second best is not worth it while one more file could clear the best.
        let doubted = blocked.iter().find(|trial| trial.obstacle.as_ref().is_some_and(Obstacle::is_doubt));
        let chosen = self.choose(target, safe).filter(|chosen| {
            !chosen.candidate.change.needs_restart()
                || doubted.is_none_or(|best| best.net_pct < chosen.net_pct + WORTHWHILE_GAIN_PCT)
        });
        let chosen_pct = chosen.as_ref().map_or(0.0, |chosen| chosen.net_pct);
        let instead_of = blocked.iter().filter(|other| other.net_pct >= chosen_pct - EQUAL_GAIN_PCT);
        let instead_of =
            instead_of.filter_map(|other| other.obstacle.clone()).find(Obstacle::is_lack_of_room);
        blocked.retain(|other| chosen.is_none() || other.net_pct >= chosen_pct + WORTHWHILE_GAIN_PCT);
        // Another target's move may make room for the best change. The second best would then be taken back.
        let is_second_best = chosen.is_some() && !blocked.is_empty();
        if is_second_best && !self.queue.is_empty() && !self.put_off.contains(&target) {
            self.put_off.push(target);
            return self.queue.insert(0, target);
        }
        if let Some(best) = blocked.first() {
            let all = blocked.iter().filter_map(|other| other.obstacle.clone());
            let obstacles = all.unique_by(std::mem::discriminant).collect();
            let gain_pct = saved_pct(self.waits[target].stall, best.waits[target].stall);
            self.found.blocked.push(Blocked { target, gain_pct, obstacles });
        }
        if let Some(chosen) = chosen {
            self.accept(target, chosen, instead_of);
        }
    }

    fn is_worthwhile(&self, target: usize, trial: &Trial) -> bool {
        let (situation, before, after) = (&self.found.after, self.waits[target], trial.waits[target]);
        let gain_pct = saved_pct(before.stall, after.stall).min(trial.net_pct);
        let evening_pct =
            before.slowest_node_ns.zip(after.slowest_node_ns).map(|(old, new)| saved_pct(old, new));
        let evens = gain_pct > 0.0 && evening_pct.is_some_and(|pct| pct >= WORTHWHILE_EVENING_PCT);
        // Balancing's work is measured, so ending it needs no allowance for the model's error.
        let ends_balancing = gain_pct > 0.0 && situation.targets[target].balancing_cost > 0.0;
        let pct = if evens { gain_pct.max(evening_pct.unwrap_or(0.0)) } else { gain_pct };
        (gain_pct >= WORTHWHILE_GAIN_PCT || evens || ends_balancing)
            && (situation.load == Load::Unknown || pct / 100.0 * before.stall >= WORTHWHILE_SAVING)
    }

    fn choose(&self, target: usize, mut safe: Vec<Trial>) -> Option<Trial> {
        let best_pct = safe.iter().map(|trial| trial.net_pct).reduce(f64::max)?;
        let advised = self.found.after.targets[target].advised.as_ref();
        let stands = |trial: &Trial| {
            Some(&trial.candidate.change) == advised && trial.net_pct >= KEPT_GAIN_SHARE * best_pct
        };
        safe.retain(|trial| stands(trial) || trial.net_pct >= best_pct - EQUAL_GAIN_PCT);
        safe.into_iter().min_by_key(|trial| (!stands(trial), self.harshness(target, trial)))
    }

    /// Ranks changes of equal gain. Lower is gentler.
    fn harshness(&self, index: usize, Trial { candidate, after, .. }: &Trial) -> u8 {
        let (target, change) = (&self.found.after.targets[index], &candidate.change);
        let Memory::Gather(node) = change.memory else { return if change.needs_restart() { 3 } else { 1 } };
        let size = after.machine.nodes[node].memory_bytes as f64;
        let stays_roomy = after.rooms[node].free_bytes.is_some_and(|free| free >= 2.5 * MARGIN_SHARE * size);
        // Someone chose those CPUs, so the memory comes to them. But a policy would keep sending new pages elsewhere.
        let respects_pinning = change.threads == target.pinned_to && !target.has_policy;
        if respects_pinning && stays_roomy && after.job(index, change).cpuset_in_the_way().is_none() {
            0
        } else {
            2
        }
    }

    fn accept(&mut self, target: usize, trial: Trial, instead_of: Option<Obstacle>) {
        let Trial { candidate: Candidate { policy, change }, after, waits, .. } = trial;
        let (before, old, new) = (&self.found.after, self.waits[target], waits[target]);
        let pct = saved_pct(old.stall, new.stall);
        let at_load =
            |load: f64| saved_pct(waiting(before, load)[target].stall, waiting(&after, load)[target].stall);
        let [light, heavy] = [0.5, 2.0].map(at_load);
        let losses =
            self.waits.iter().zip(&waits).map(|(old, new)| -saved_pct(old.stall, new.stall)).enumerate();
        self.found.changes.push(Proposal {
            target,
            policy,
            change,
            gain: Gain { pct, low_pct: pct.min(light).min(heavy), high_pct: pct.max(light).max(heavy) },
            saving: total(&self.waits) - total(&waits),
            latency_ns: [old.latency_ns, new.latency_ns],
            slowest_node_ns: [old.slowest_node_ns, new.slowest_node_ns],
            local_pct: [before.local_pct(target), after.local_pct(target)],
            worse_off: losses
                .filter(|(_, pct)| *pct >= NOTICEABLE_LOSS_PCT)
                .map(|(other, pct)| (other, Some(pct)))
                .collect(),
            instead_of,
        });
        (self.found.after, self.waits) = (after, waits);
    }
}
