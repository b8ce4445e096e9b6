//! What happens between two phases: reductions, quiescence on demand, and the decision to stop.

use super::phases::{Cursor, Phase};
use super::ranking::Ranking;
use super::verdict;
use crate::memory::Flush;
use crate::schemes::Quiescing;
use crate::spec::Invalidation;
use crate::views::IterationView;
use crate::work::Ending;
use numalab_lab::{EventSource, RunEvent};

/// What other sockets have rewritten since one last quiesced on demand.
#[derive(Clone, Copy, Default)]
pub struct Unseen {
    shares: bool,
    sums: bool,
}

impl Ranking {
    pub(super) fn pass_barrier(&mut self, time_ns: f64, events: &mut Vec<RunEvent>) {
        let total = self.cursors.iter().map(|cursor| cursor.subtotal).sum::<f64>();
        self.edges_gathered = self.operations();
        for socket in 0..self.cursors.len() {
            self.rack.memory.wait_until(socket, time_ns);
            if let Some(mail) = &mut self.mail {
                mail.receive(&mut self.rack.memory, socket);
            }
        }
        self.phase = match self.phase {
            Phase::Gather => {
                self.window.after_gather(&self.rack);
                self.quiesce_on_demand(|unseen| unseen.sums = true);
                self.window.before_combine(&self.rack);
                Phase::Combine
            }
            Phase::Combine => {
                // This is the random jump and the dangling vertices' rank. Taking it from what the masters saw
                // keeps the sum at 1 whatever was stale.
                self.even_rank = (1.0 - self.job.spec.damping * total) / self.job.exact.len() as f64;
                Phase::Apply
            }
            Phase::Apply => {
                (self.change, self.error) = (total, self.cursors.iter().map(|cursor| cursor.error).sum());
                Phase::Scatter
            }
            Phase::Scatter => {
                self.end_iteration(time_ns, events);
                if self.ending.is_none() {
                    self.quiesce_on_demand(|unseen| unseen.shares = true);
                    self.window.before_gather(&self.rack);
                }
                Phase::Gather
            }
        };
        let shares_arrive = self.mail.is_some() && self.phase == Phase::Gather;
        self.cursors =
            self.job.cut.parts.iter().map(|part| Cursor::new(part, self.phase, shares_arrive)).collect();
    }

    fn quiesce_on_demand(&mut self, rewrite: fn(&mut Unseen)) {
        let setting = *self.rack.setting();
        self.unseen.iter_mut().for_each(rewrite);
        let is_due = self.iterations.len().is_multiple_of(self.job.spec.slack as usize + 1);
        if setting.scheme.quiescing != Quiescing::OnDemand || !is_due {
            return;
        }
        let names_lines =
            setting.safeguards.flush_stale && setting.runtime.invalidate == Invalidation::Modified;
        for (socket, part) in self.job.cut.parts.iter().enumerate().filter(|(at, _)| !setting.is_stalled(*at))
        {
            let Unseen { shares, sums } = std::mem::take(&mut self.unseen[socket]);
            self.rack.quiesce(socket, |memory| {
                if names_lines {
                    // With no queue to read, it walks its own set of vertices to find the lines.
                    memory.spend_flushing(socket, f64::from(part.replicas) * setting.costs.hit_ns);
                    let sets = [shares.then_some(&part.foreign_shares), sums.then_some(&part.foreign_sums)];
                    for &line in sets.into_iter().flatten().flat_map(|set| set.lines()) {
                        memory.flush(socket, line, Flush::Clflushopt);
                    }
                }
            });
        }
    }

    fn end_iteration(&mut self, time_ns: f64, events: &mut Vec<RunEvent>) {
        let (spec, time_s, change, error) = (&self.job.spec, time_ns / 1e9, self.change, self.error);
        let stale_reads =
            self.rack.memory.sockets.iter().map(|socket| socket.counts.stale_reads).sum::<u64>();
        let own = stale_reads - std::mem::replace(&mut self.stale_reads, stale_reads);
        self.iterations.push(IterationView { time_s, error, change, stale_reads: own as f64 });
        let (is_quiet, count) = (change <= spec.tolerance, self.iterations.len());
        self.window.after_scatter(&self.rack, is_quiet);
        let by_change = libm::log(change.clamp(spec.tolerance, 1.0)) / libm::log(spec.tolerance);
        self.progress =
            self.progress.max(0.95 * by_change).max(count as f64 / f64::from(spec.max_iterations));
        if self.window.is_whole() {
            let failure = verdict::wrongly_settled(spec, self.window.quiet_iterations, error);
            self.ending = Some(Ending { time_ns, failure });
        } else if count == spec.max_iterations as usize {
            self.ending =
                Some(Ending { time_ns, failure: Some(verdict::unconverged(spec, self.rack.setting())) });
        } else if self.window.quiet_iterations == 1 {
            let title = format!("Iteration {count} hardly changes the ranks");
            let reason =
                "It may have read stale values, so the run goes on until the ranks stay the same with fresh ones.".into();
            events.push(RunEvent { time_s, source: EventSource::Workload, title, reason });
        }
    }
}
