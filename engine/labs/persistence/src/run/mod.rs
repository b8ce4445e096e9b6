//! One variant as a state machine. The database runs a statement ahead, and the run shows its way there: typed
//! statements step by step, and YCSB by time.

mod client;
mod crash;
mod stepped;

pub use crash::outcome_of;

use crate::database::{Answer, Database};
use crate::history::{History, first_tuples};
use crate::limits;
use crate::nvm::{Action, Counts, Moment, Nvm, Watch};
use crate::plan::Plan;
use crate::views::{CrashView, StepView};
use client::Client;
use numalab_base::prose;
use numalab_lab::history::EVENTS_PER_SOURCE;
use numalab_lab::{EventSource, RunEvent, Simulation, playback};
use std::collections::VecDeque;
use std::rc::Rc;
use stepped::Step;

#[derive(Clone)]
pub struct Run {
    pub plan: Rc<Plan>,
    epoch: u64,
    /// The latest period whose setting holds, and the latest whose crash has come.
    period: usize,
    crashed: usize,
    pub database: Database,
    pub history: History,
    client: Client,
    /// The database has nothing more to do.
    is_through: bool,
    is_over: bool,
    /// At the end of the latest epoch.
    pub counts: Counts,
    /// YCSB: before and after the work that is under way, and the moment at which a crash cuts it short.
    span: [Counts; 2],
    cut: Option<Rc<Moment>>,
    /// Typed: the steps still to show, the one on stage, and all so far.
    queue: VecDeque<Step>,
    shown: Option<Step>,
    pub steps: Vec<Rc<StepView>>,
    pub crashes: Vec<CrashView>,
    pub events: Vec<Rc<RunEvent>>,
    pub failure: Option<String>,
    /// Known once it is over.
    pub recovery_s: Option<f64>,
}

/// The totals at one time. Rates come from the difference between two frames.
#[derive(Debug, Clone, Copy, Default)]
pub struct Frame {
    pub time_s: f64,
    pub counts: Counts,
    pub footprint_bytes: f64,
    pub progress: f64,
}

impl playback::Frame for Frame {
    fn merge(&mut self, later: &Self) {
        *self = *later;
    }

    fn value_count(&self) -> usize {
        size_of::<Self>() / size_of::<f64>()
    }
}

impl Run {
    /// The machine as it is on stage.
    pub fn moment(&self) -> Rc<Moment> {
        let latest = || Rc::new(self.database.nvm.moment(Action::Told(String::new())));
        self.shown.as_ref().map(|step| step.moment.clone()).or(self.cut.clone()).unwrap_or_else(latest)
    }

    /// Executes the next statement or, after the last, syncs what is left. Says whether there was one.
    pub fn execute_next(&mut self) -> bool {
        let now_s =
            if self.plan.is_stepped() { self.epoch as f64 } else { self.database.nvm.counts.now_ns() / 1e9 };
        while let Some(next) = self.plan.periods.get(self.period + 1).filter(|next| next.at_s <= now_s) {
            (self.database.nvm.setting, self.database.parameters) = (next.setting, next.parameters.clone());
            self.period += 1;
        }
        let Some(statement) = self.client.issue() else {
            self.database.finish();
            self.is_through = true;
            return false;
        };
        let was_undone = self.database.nvm.counts.left_undone;
        let answer = self.database.execute(statement);
        if let (None, Some(chore)) = (was_undone, self.database.nvm.counts.left_undone) {
            let reason = "It is left out until there is room, which saves its time.".into();
            self.mark(now_s, EventSource::Policy, &format!("No room for {chore}"), reason);
        }
        self.history.note(statement, &answer);
        if answer == Answer::Full && self.database.nvm.counts.refused == 1.0 && !self.plan.is_stepped() {
            let reason = format!(
                "`{statement}` finds no room, so its transaction is aborted. Nothing that has committed is lost."
            );
            self.mark(now_s, EventSource::Workload, "The device is full", reason);
        }
        true
    }

    fn mark(&mut self, time_s: f64, source: EventSource, title: &str, reason: String) {
        if self.events.len() < 3 * EVENTS_PER_SOURCE {
            self.events.push(Rc::new(RunEvent { time_s, source, title: title.into(), reason }));
        }
    }

    fn step_in_time(&mut self) {
        let end_ns = (self.epoch + 1) as f64 * self.plan.epoch_s * 1e9;
        while self.span[1].now_ns() < end_ns && self.has_more() {
            self.span[0] = self.span[1];
            // A crash that is set for after the work comes at its end.
            match self.cut.take().or_else(|| self.is_through.then(|| self.moment())) {
                Some(moment) => {
                    let now_s = moment.counts.now_ns() / 1e9;
                    let is_cut_short = |last: &&mut CrashView| {
                        last.recovery_s.is_some_and(|took_s| now_s + 1e-12 < last.time_s + took_s)
                    };
                    self.crashes
                        .last_mut()
                        .filter(is_cut_short)
                        .into_iter()
                        .for_each(|last| last.recovery_s = None);
                    self.crash(&moment, self.client.issued, now_s);
                }
                None => {
                    self.database.nvm.watch = self.watch();
                    self.execute_next();
                }
            }
            self.cut = self.database.nvm.moments.pop();
            self.span[1] = self.cut.as_ref().map_or(self.database.nvm.counts, |moment| moment.counts);
            for (start_ns, (title, reason)) in std::mem::take(&mut self.database.chores) {
                if start_ns < self.span[1].now_ns() {
                    self.mark(start_ns / 1e9, EventSource::Policy, title, reason);
                }
            }
        }
        let [from, to] = &self.span;
        self.is_over = to.now_ns() <= end_ns && !self.has_more();
        self.counts = if self.is_over {
            *to
        } else {
            from.towards(to, (end_ns - from.now_ns()) / (to.now_ns() - from.now_ns()))
        };
    }

    fn has_more(&self) -> bool {
        self.cut.is_some() || self.failure.is_none() && (!self.is_through || self.next_crash().is_some())
    }

    fn stop_if_too_long(&mut self) {
        if !self.is_over
            && (self.epoch >= numalab_base::limits::EPOCHS
                || self.counts.touched_lines() > limits::DEVICE_ACCESSES)
        {
            let (done, time) =
                (prose::counted(self.counts.transactions, "transaction"), prose::duration(self.time_s()));
            self.failure = Some(format!(
                "It stops after {done} and {time}, since more would take too long to simulate."
            ));
            self.is_over = true;
        }
    }
}

impl Simulation for Run {
    type Plan = Plan;
    type Frame = Frame;

    fn new(plan: Rc<Plan>) -> Self {
        let first = &plan.periods[0];
        let mut nvm = Nvm::new(first.setting, plan.capacity_bytes, plan.cache_bytes);
        nvm.watch = if plan.is_stepped() { Watch::EveryStep } else { Watch::Nothing };
        let mut database =
            Database::load(plan.engine, first.parameters.clone(), nvm, &first_tuples(plan.tuples));
        database.nvm.tell("The database is loaded, and the cache is empty.", || "Ready".into());
        let failure = (database.nvm.heap.free_pages() == 0).then(|| {
            format!(
                "The device is too small: this engine needs {} for the first tuples.",
                prose::bytes((database.nvm.heap.used_pages() * super::nvm::PAGE) as f64)
            )
        });
        let mut run = Self {
            epoch: 0,
            period: 0,
            crashed: if failure.is_some() { plan.periods.len() } else { 0 },
            database,
            history: History::new(plan.tuples),
            client: Client::new(&plan),
            is_through: failure.is_some(),
            is_over: false,
            counts: Counts::default(),
            span: Default::default(),
            cut: None,
            queue: VecDeque::new(),
            shown: None,
            steps: Vec::new(),
            crashes: Vec::new(),
            events: Vec::new(),
            failure,
            recovery_s: None,
            plan,
        };
        run.queue_steps(None);
        run
    }

    fn time_s(&self) -> f64 {
        if self.plan.is_stepped() { self.epoch as f64 } else { self.counts.now_ns() / 1e9 }
    }

    fn progress(&self) -> f64 {
        if self.is_over { 1.0 } else { self.client.progress() }
    }

    fn failure(&self) -> Option<String> {
        self.failure.clone()
    }

    fn steps(&self) -> u64 {
        self.epoch
    }

    fn is_over(&self) -> bool {
        self.is_over
    }

    fn step(&mut self) -> Frame {
        if self.plan.is_stepped() {
            self.show_next_step()
        } else {
            self.step_in_time()
        }
        self.epoch += 1;
        self.stop_if_too_long();
        if self.is_over && self.failure.is_none() {
            self.recovery_s =
                self.crashes.last().map_or_else(|| self.time_to_recover_s(), |crash| crash.recovery_s);
        }
        let heap = self.shown.as_ref().map_or(&self.database.nvm.heap, |step| &step.moment.heap);
        Frame {
            time_s: self.time_s(),
            counts: self.counts,
            footprint_bytes: heap.footprint() as f64,
            progress: self.progress(),
        }
    }

    fn size_bytes(&self) -> usize {
        self.database.nvm.memory.size_bytes()
            + 2 * self.plan.cache_bytes
            + self.history.size_bytes()
            + 8 * self.steps.len()
    }
}
