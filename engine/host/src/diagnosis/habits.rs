//! What each program has done over the last minute. Findings rest on this and not on one reading, so they do not
//! come and go as the scheduler moves a thread.

use super::Clues;
use super::suspects::Suspect;
use crate::kernel;
use crate::views::ByNode;
use numalab_advisor::advice::Proposal;
use numalab_advisor::advice::program::Trouble;
use numalab_tuning::Change;
use std::collections::BTreeMap;

/// Older readings fade with this time constant.
const MEMORY_S: f64 = 60.0;
/// A finding stays until the share of far memory falls below this.
const CLEARING_FAR_SHARE: f64 = 0.15;
/// Balancing that settles moves each page once at most. This much more is churn.
const CHURN_FACTOR: f64 = 1.2;
/// Pages a second. Below this, balancing has as good as stopped.
const QUIET_PAGES_PER_S: f64 = 200.0;
/// Balancing works in bursts, so its rate is an average over about this time.
const CHURN_RATE_S: f64 = 10.0;

#[derive(Default)]
pub struct Habits {
    /// By the id and the start time of the main process.
    known: BTreeMap<(u32, u64), Habit>,
}

#[derive(Default)]
struct Habit {
    /// A change of these starts the averages afresh.
    affinity: Option<Vec<u32>>,
    read_s: f64,
    watched_s: f64,
    cpus: ByNode<f64>,
    is_far: bool,
    /// The kernel's count, by thread.
    migration_counts: BTreeMap<u32, u64>,
    /// Fades as the readings do.
    migrated_pages: f64,
    migrated_per_s: f64,
    is_churning: bool,
    advised: Option<Change>,
}

fn key(suspect: &Suspect) -> (u32, u64) {
    (suspect.main.seen.pid, suspect.main.stat.started)
}

impl Habits {
    /// Gives each suspect its average use of CPUs, its trouble and its standing advice.
    pub fn observe(&mut self, clues: &Clues, suspects: &mut [Suspect]) {
        let mut before = std::mem::take(&mut self.known);
        let programs = suspects.iter().map(|suspect| &suspect.program);
        let all_bytes = programs.filter(|own| own.policy.is_none()).map(|own| own.bytes).sum();
        for suspect in suspects {
            let affinity = suspect.program.subject.affinity.clone();
            let known = before.remove(&key(suspect)).filter(|habit| habit.affinity == affinity);
            let mut habit = known.unwrap_or(Habit { affinity, ..Habit::default() });
            let (read_s, span_s) = clues.tenants.latest_sweep();
            if read_s > habit.read_s {
                habit.read_s = read_s;
                habit.average_cpus(clues, suspect, span_s);
                habit.count_migrations(clues, suspect, all_bytes, span_s);
            }
            suspect.program.cpus.clone_from(&habit.cpus);
            suspect.program.trouble = habit.trouble(clues, suspect);
            suspect.program.advised.clone_from(&habit.advised);
            self.known.insert(key(suspect), habit);
        }
    }

    pub fn remember_advice(&mut self, suspects: &[Suspect], proposals: &[Proposal]) {
        for (target, suspect) in suspects.iter().enumerate() {
            let advised = proposals.iter().find(|proposal| proposal.target == target);
            if let Some(habit) = self.known.get_mut(&key(suspect)) {
                habit.advised = advised.map(|proposal| proposal.change.clone());
            }
        }
    }
}

impl Habit {
    fn average_cpus(&mut self, clues: &Clues, suspect: &Suspect, span_s: f64) {
        let mut latest = suspect.program.cpus.clone();
        // A thread that was pinned a moment ago may still show the node that it last ran on.
        if let Some([node]) = suspect.pinned_to(clues).as_deref() {
            latest = [(*node, suspect.busy_cpus())].into();
        }
        self.watched_s += span_s;
        let weight = (span_s / self.watched_s.min(MEMORY_S)).min(1.0);
        self.cpus.values_mut().for_each(|cpus| *cpus *= 1.0 - weight);
        latest.into_iter().for_each(|(node, cpus)| *self.cpus.entry(node).or_default() += weight * cpus);
    }

    /// A kernel that does not count by thread has its total shared out by size.
    fn count_migrations(&mut self, clues: &Clues, suspect: &Suspect, all_bytes: u64, span_s: f64) {
        let mut pages = 0.0;
        if suspect.program.policy.is_none() && (clues.migrated_per_s > 0.0 || self.migrated_per_s > 1.0) {
            let counts = suspect.processes.iter().flat_map(|process| process.migration_counts(clues.root));
            let before = std::mem::replace(&mut self.migration_counts, counts.collect());
            let grown = |(tid, count): (&u32, &u64)| Some(count.saturating_sub(*before.get(tid)?));
            pages = match self.migration_counts.is_empty() || before.is_empty() {
                true => {
                    clues.migrated_per_s * span_s * suspect.program.bytes as f64 / all_bytes.max(1) as f64
                }
                false => self.migration_counts.iter().filter_map(grown).sum::<u64>() as f64,
            };
        }
        self.migrated_pages = self.migrated_pages * (-span_s / MEMORY_S).exp() + pages;
        let weight = (span_s / self.watched_s.min(CHURN_RATE_S)).min(1.0);
        self.migrated_per_s += weight * (pages / span_s - self.migrated_per_s);
    }

    fn trouble(&mut self, clues: &Clues, suspect: &Suspect) -> Option<Trouble> {
        let (program, is_judged) = (&suspect.program, suspect.why_unseen.is_none() && suspect.is_large());
        let moved_bytes = self.migrated_pages * kernel::page_bytes() as f64;
        self.is_churning = is_judged
            && self.migrated_per_s >= QUIET_PAGES_PER_S
            && (self.is_churning || moved_bytes >= CHURN_FACTOR * suspect.program.bytes as f64);
        // Only the scheduler can make the share waver, and it does not move pinned threads off their nodes.
        let stays = self.is_far
            && suspect.pinned_to(clues).is_none()
            && program.far_share(clues.machine) >= Some(CLEARING_FAR_SHARE);
        self.is_far = is_judged && (stays || program.is_far(clues.machine));
        let churn = self.is_churning.then_some(Trouble::Churn { pages_per_s: self.migrated_per_s });
        churn.or(self.is_far.then_some(Trouble::FarMemory))
    }
}
