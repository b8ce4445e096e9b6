//! What happens in a run besides its threads: the scenario's events, the detector and the rebuild.

use super::Run;
use crate::plan::slice_of;
use crate::rack::store::Lost;
use crate::run::loss::Loss;
use numalab_lab::EventSource;

#[derive(Clone, Copy)]
pub(super) enum Chore {
    Period,
    Detect(usize),
    Rebuild,
}

impl Run {
    pub(super) fn next_chore(&self) -> Option<(f64, Chore)> {
        let period = self.plan.periods.get(self.period + 1).map(|period| (1e6 * period.at_s, Chore::Period));
        let unannounced = (0..self.rack.servers.len())
            .filter(|server| self.rack.raid.detector && self.suspected >> server & 1 == 0);
        let detections = unannounced
            .filter_map(|server| Some((self.rack.suspected_from_us(server)?, Chore::Detect(server))));
        let rebuild = self.rack.rebuild_due_us().map(|time_us| (time_us, Chore::Rebuild));
        period.into_iter().chain(detections).chain(rebuild).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// An error is the time at which a page turned out to be lost.
    pub(super) fn do_chore(&mut self, chore: Chore, time_us: f64) -> Result<(), f64> {
        match chore {
            Chore::Period => return self.enter_next_period(time_us).map_err(|Lost| time_us),
            Chore::Detect(server) => {
                self.suspected |= 1 << server;
                let title = format!("The detector gives up on server {server}");
                self.event(time_us, EventSource::Policy, title, "The client no longer waits for it.".into());
            }
            Chore::Rebuild => match self.rack.rebuild_page() {
                Some(page) => self
                    .journal
                    .note(page, time_us, || ("Rebuilt", "The new server has its piece again.".into())),
                None => {
                    let reason = "The working servers hold all that can be rebuilt.".into();
                    self.event(time_us, EventSource::Policy, "The rebuild is done".into(), reason);
                }
            },
        }
        Ok(())
    }

    fn enter_next_period(&mut self, time_us: f64) -> Result<(), Lost> {
        self.period += 1;
        let plan = self.plan.clone();
        let (before, period) = (&plan.periods[self.period - 1], &plan.periods[self.period]);
        self.event(
            time_us,
            EventSource::Scenario,
            period.change.clone(),
            "This change was made during the run.".into(),
        );
        self.rack.change(&period.rack, &period.raid, &period.servers, time_us);
        self.suspected &= self.rack.suspected(time_us);
        let erased = period.servers.fail_server.or(period.servers.replace_server).is_some();
        if erased && !Loss::of(self, time_us).pages.is_empty() {
            return Err(Lost);
        }
        let new_policy = (before.policy.entry.info.id, &before.policy.parameters)
            != (period.policy.entry.info.id, &period.policy.parameters);
        let threads = self.slices.len();
        for thread in 0..threads {
            let (_, mut pager) = self.pager(&plan, thread);
            if new_policy {
                pager
                    .slice
                    .cache
                    .adopt(&period.policy, period.policy.needs_future().then(|| plan.job.future(thread)));
            }
            // A core whose threads wait at a barrier has fallen behind.
            *pager.clock_us = pager.clock_us.max(time_us);
            if period.servers.replace_server.is_some() {
                pager.write_back_last_copies()?;
            }
            if period.frames != before.frames {
                pager.resize(slice_of(period.frames, threads, thread))?;
            }
        }
        Ok(())
    }
}
