//! Typed statements in slow motion: each store, flush and fence is on stage for one epoch.

use super::Run;
use crate::nvm::{Action, Address, LINE, Moment};
use crate::views::{StepKind, StepView};
use numalab_base::prose;
use numalab_lab::playback;
use std::ops::Range;
use std::rc::Rc;

#[derive(Clone)]
pub struct Step {
    pub moment: Rc<Moment>,
    view: Rc<StepView>,
    /// The statements that have begun.
    begun: usize,
}

fn in_words(moment: &Moment) -> (StepKind, String) {
    let place = |range: &Range<Address>| format!("the {}", moment.heap.area_of(range.start).name());
    let lines = |range: &Range<Address>| {
        prose::counted((range.end.div_ceil(LINE) - range.start / LINE) as f64, "line")
    };
    match &moment.action {
        Action::Store(range) => (
            StepKind::Store,
            format!("Stores {} in {}", prose::counted(range.len() as f64, "byte"), place(range)),
        ),
        Action::Flush(range) => (StepKind::Flush, format!("Flushes {} of {}", lines(range), place(range))),
        Action::Fence(lines) if lines.is_empty() => {
            (StepKind::Fence, "Fences, with no flush under way".into())
        }
        Action::Fence(lines) => (
            StepKind::Fence,
            format!("Fences, which makes {} durable", prose::counted(lines.len() as f64, "line")),
        ),
        Action::NoFlush(range) => {
            (StepKind::LeftOut, format!("Leaves out the flush of {} of {}", lines(range), place(range)))
        }
        Action::NoFence => (StepKind::LeftOut, "Leaves out a fence".into()),
        Action::Told(text) => (StepKind::Other, text.clone()),
    }
}

impl Run {
    /// Takes the device's moments. `crashed_at` is the count of statements begun, if they are those of a recovery.
    pub(super) fn queue_steps(&mut self, crashed_at: Option<usize>) {
        let (begun, recovering) = (crashed_at.unwrap_or(self.client.issued), crashed_at.is_some());
        let statement = begun.checked_sub(1).filter(|_| !recovering).map(|index| index as u32);
        self.database.chores.clear();
        for (index, moment) in std::mem::take(&mut self.database.nvm.moments).into_iter().enumerate() {
            let (kind, text) = in_words(&moment);
            let kind = if recovering && index == 0 { StepKind::Crash } else { kind };
            let view = Rc::new(StepView { kind, statement, recovering, text, why: moment.why });
            self.queue.push_back(Step { moment, view, begun });
        }
    }

    pub(super) fn show_next_step(&mut self) {
        let is_due =
            self.next_crash().is_some_and(|(_, at_s, _)| playback::steps_through(at_s, 1.0) <= self.epoch);
        if let Some(Step { moment, view, begun }) = self.shown.clone().filter(|_| is_due) {
            let cuts_recovery =
                view.recovering && self.queue.front().is_some_and(|next| next.view.recovering);
            self.crashes
                .last_mut()
                .filter(|_| cuts_recovery)
                .into_iter()
                .for_each(|crash| crash.recovery_s = None);
            self.queue.clear();
            self.crash(&moment, begun, self.epoch as f64);
            self.queue_steps(Some(begun));
        }
        let waiting = || {
            Rc::new(StepView {
                kind: StepKind::Other,
                statement: None,
                recovering: false,
                text: "Has nothing left to do".into(),
                why: "",
            })
        };
        match self.queue.pop_front() {
            Some(step) => {
                self.steps.push(step.view.clone());
                (self.counts, self.shown) = (step.moment.counts, Some(step));
            }
            None => self.steps.push(waiting()),
        }
        while self.queue.is_empty() && !self.is_through {
            self.execute_next();
            self.queue_steps(None);
        }
        self.is_over = self.queue.is_empty() && !self.has_more();
    }
}
