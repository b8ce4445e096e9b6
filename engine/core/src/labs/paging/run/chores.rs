//! What happens in a run besides its threads: the scenario's events, the detector and the rebuild.

use super::Run;
use crate::api::views::EventSource;
use crate::labs::paging::loss::Loss;
use crate::labs::paging::plan::slice_of;
use crate::labs::paging::rack::store::Lost;

#[derive(Clone, Copy)]
pub(super) enum Chore {
    Stage,
    Detect(usize),
    Rebuild,
}

impl Run {
    pub(super) fn next_chore(&self) -> Option<(f64, Chore)> {
        let stage = self.plan.stages.get(self.stage + 1).map(|stage| (1e6 * stage.at_s, Chore::Stage));
        let unannounced = (0..self.rack.servers.len())
            .filter(|server| self.rack.raid.detector && self.suspected >> server & 1 == 0);
        let detections = unannounced
            .filter_map(|server| Some((self.rack.suspected_from_us(server)?, Chore::Detect(server))));
        let rebuild = self.rack.rebuild_due_us().map(|time_us| (time_us, Chore::Rebuild));
        stage.into_iter().chain(detections).chain(rebuild).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// An error is the time at which a page turned out to be lost.
    pub(super) fn do_chore(&mut self, chore: Chore, time_us: f64) -> Result<(), f64> {
        match chore {
            Chore::Stage => return self.enter_next_stage(time_us).map_err(|Lost| time_us),
            Chore::Detect(server) => {
                self.suspected |= 1 << server;
                let title = format!("The detector marks server {server}");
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

    fn enter_next_stage(&mut self, time_us: f64) -> Result<(), Lost> {
        self.stage += 1;
        let plan = self.plan.clone();
        let (before, stage) = (&plan.stages[self.stage - 1], &plan.stages[self.stage]);
        self.event(time_us, EventSource::Scenario, stage.change.clone(), "A change in mid-run.".into());
        self.rack.change(&stage.rack, &stage.raid, &stage.servers, time_us);
        self.suspected &= self.rack.suspected(time_us);
        let erased = stage.servers.fail_server.or(stage.servers.replace_server).is_some();
        if erased && !Loss::of(self, time_us).pages.is_empty() {
            return Err(Lost);
        }
        let new_policy = (before.policy.entry.info.id, &before.policy.parameters)
            != (stage.policy.entry.info.id, &stage.policy.parameters);
        let threads = self.slices.len();
        for thread in 0..threads {
            let (_, mut pager) = self.pager(&plan, thread);
            if new_policy {
                pager
                    .slice
                    .cache
                    .adopt(&stage.policy, stage.policy.needs_future().then(|| plan.job.future(thread)));
            }
            // A core whose threads wait at a barrier has fallen behind.
            *pager.clock_us = pager.clock_us.max(time_us);
            if stage.servers.replace_server.is_some() {
                pager.write_back_last_copies()?;
            }
            if stage.frames != before.frames {
                pager.resize(slice_of(stage.frames, threads, thread))?;
            }
        }
        Ok(())
    }
}
