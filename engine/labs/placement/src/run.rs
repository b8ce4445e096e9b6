//! One variant's run: a state machine that advances an epoch at a time.

use crate::frame::{Detail, Frame};
use crate::generated::Generated;
use crate::kernel::Kernel;
use crate::memory::NodeSet;
use crate::plan::{Plan, Work};
use crate::policies::Policy;
use crate::replayed::Replayed;
use crate::typed::Typed;
use crate::views::ThreadView;
use numalab_base::{Basis, Problem, limits, prose};
use numalab_lab::{EventSource, Simulation, playback};
use numalab_model::workload::program::Phase;
use std::rc::Rc;

#[derive(Clone)]
pub struct Run {
    pub plan: Rc<Plan>,
    pub kernel: Kernel,
    pub policy: Box<dyn Policy>,
    /// Everything since the start.
    pub total: Frame,
    /// Of a replay: the same in equal stretches of time, for resampling.
    pub stretches: Vec<Stretch>,
    /// Of a replay: the same by the node that asks, without the stall.
    pub by_asker: Vec<Stretch>,
    pub latest: Detail,
    pub failure: Option<Problem>,
    driver: Driver,
    /// Index of the plan's period in force.
    period: usize,
    steps: u64,
}

const STRETCHES: usize = 32;

/// Sums over a part of a replay.
#[derive(Debug, Clone, Copy, Default)]
pub struct Stretch {
    pub stall_s: f64,
    pub latency_ns: f64,
    pub requests: f64,
}

#[derive(Clone)]
enum Driver {
    Generated(Generated),
    Typed(Typed),
    Replayed(Box<Replayed>),
}

impl Run {
    /// The same run, writing down what happens to one page from now on.
    pub fn watching(&self, page: usize) -> Self {
        let mut run = self.clone();
        run.kernel.watched = Some((page, Vec::new()));
        run
    }

    /// How the placement is known, if it is the recording's own rather than a policy's.
    pub(crate) fn policy_basis(&self) -> Option<Basis> {
        let recording = self.plan.periods[0].work.recording()?;
        self.plan
            .periods
            .iter()
            .all(|period| period.policy.entry.info.needs_trace)
            .then(|| recording.home_basis())
    }

    pub(crate) fn phase_name(&self) -> Option<&str> {
        self.phase().map(|phase| phase.name.as_str())
    }

    pub fn phase(&self) -> Option<&Phase> {
        match &self.driver {
            Driver::Generated(generated) => Some(generated.phase()),
            Driver::Typed(_) | Driver::Replayed(_) => None,
        }
    }

    pub fn users(&self, page: usize) -> NodeSet {
        match &self.driver {
            Driver::Generated(generated) => generated.users(&self.kernel, page),
            Driver::Typed(typed) => typed.users(&self.kernel, page),
            Driver::Replayed(replayed) => replayed.users(page),
        }
    }

    fn enter_due_periods(&mut self) {
        let plan = self.plan.clone();
        // A period begins with the first epoch that starts at or after its time.
        let step_at = |time_s: f64| (time_s / plan.epoch_s - 1e-6).ceil().max(0.0) as u64;
        while let Some(period) =
            plan.periods.get(self.period + 1).filter(|period| step_at(period.at_s) <= self.steps)
        {
            let before = &plan.periods[self.period].policy;
            self.period += 1;
            self.kernel.machine = period.machine.clone();
            match (&mut self.driver, &period.work) {
                (Driver::Generated(driver), Work::Program(program)) => driver.retune(program.clone()),
                (Driver::Replayed(driver), Work::Recording(_, spec)) => driver.retune(spec.clone()),
                _ => {}
            }
            let same = before.typed == period.policy.typed;
            if !(same
                && (before.settings.parameters == period.policy.settings.parameters
                    || self.policy.retune(&period.policy.settings)))
            {
                self.kernel.forget_policy();
                self.policy = period.policy.fresh.clone();
                self.policy.start(&mut self.kernel);
            }
            if let Some((thread, node)) = period.thread_move {
                self.kernel.move_thread(thread, node);
            }
            self.kernel.event(
                EventSource::Scenario,
                period.change.clone(),
                "This change was made during the run.".into(),
            );
        }
    }
}

impl Simulation for Run {
    type Plan = Plan;
    type Frame = Frame;

    fn new(plan: Rc<Plan>) -> Self {
        let first = &plan.periods[0];
        let mut kernel = Kernel::new(first.machine.clone(), first.work.layout().clone(), plan.seed);
        let driver = match &first.work {
            Work::Program(program) if first.work.is_typed() => {
                Driver::Typed(Typed::new(program.clone(), &mut kernel))
            }
            Work::Program(program) => {
                Driver::Generated(Generated::new(program.clone(), &mut kernel, plan.seed))
            }
            Work::Recording(recording, spec) => Driver::Replayed(Box::new(Replayed::new(
                recording.clone(),
                spec.clone(),
                &mut kernel,
                plan.seed,
            ))),
        };
        let mut policy = first.policy.fresh.clone();
        policy.start(&mut kernel);
        let total = Frame::new(&kernel.machine);
        Self {
            plan,
            kernel,
            policy,
            total,
            stretches: Vec::new(),
            by_asker: Vec::new(),
            latest: Detail::default(),
            failure: None,
            driver,
            period: 0,
            steps: 0,
        }
    }

    fn time_s(&self) -> f64 {
        self.total.traffic.time_s
    }

    fn progress(&self) -> f64 {
        self.total.progress
    }

    fn failure(&self) -> Option<String> {
        self.failure.as_ref().map(|problem| problem.message.clone())
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn is_over(&self) -> bool {
        self.failure.is_some()
            || match &self.driver {
                Driver::Generated(generated) => generated.is_done(),
                Driver::Typed(typed) => typed.is_done(),
                Driver::Replayed(replayed) => replayed.is_done(),
            }
    }

    fn step(&mut self) -> Frame {
        let epoch_s = self.plan.epoch_s;
        self.kernel.now_s = self.steps as f64 * epoch_s;
        self.enter_due_periods();
        let (kernel, policy) = (&mut self.kernel, self.policy.as_mut());
        policy.tick(epoch_s / f64::from(self.plan.ticks_per_epoch), kernel);

        let nodes = kernel.machine.nodes.len();
        let mut frame = Frame::new(&kernel.machine);
        let threads = vec![ThreadView::default(); kernel.layout.threads.len()];
        let mut detail = Detail { matrix: vec![0.0; nodes * nodes], threads, span_s: 0.0 };
        let outcome = match &mut self.driver {
            Driver::Generated(driver) => driver.advance(kernel, policy, epoch_s, &mut frame, &mut detail),
            Driver::Typed(driver) => driver.advance(kernel, policy, &mut frame, &mut detail),
            Driver::Replayed(driver) => {
                driver.advance(kernel, policy, (epoch_s, self.plan.ticks_per_epoch), &mut frame, &mut detail)
            }
        };
        frame.progress = match &self.driver {
            Driver::Generated(driver) => driver.progress(),
            Driver::Typed(driver) => driver.progress(),
            Driver::Replayed(driver) => driver.progress(kernel.now_s),
        };
        frame.used_bytes = (0..nodes).map(|node| kernel.memory.used_bytes(node)).collect();
        frame.migrations = kernel.actions.migrations;
        frame.events = std::mem::take(&mut kernel.events);
        kernel.counters.iter_mut().for_each(|counters| counters.merge(&frame.traffic));
        playback::Frame::merge(&mut self.total, &frame);
        if let Driver::Replayed(_) = self.driver {
            self.stretches.resize(STRETCHES, Stretch::default());
            let stretch =
                &mut self.stretches[((frame.progress * STRETCHES as f64) as usize).min(STRETCHES - 1)];
            stretch.stall_s += frame.time.stall();
            stretch.latency_ns += frame.traffic.latency_ns;
            stretch.requests += frame.traffic.requests;
            self.by_asker.resize(nodes, Stretch::default());
            for (thread, view) in detail.threads.iter().enumerate() {
                if let Some((node, latency_ns)) = kernel.thread_node(thread).zip(view.latency_ns) {
                    self.by_asker[node].requests += view.requests_per_s * epoch_s;
                    self.by_asker[node].latency_ns += view.requests_per_s * epoch_s * latency_ns;
                }
            }
        }
        detail.span_s = frame.traffic.time_s;
        match self.plan.periods[0].work.recording() {
            Some(recording) if recording.is_faults() => self.latest.extend(detail),
            _ => self.latest = detail,
        }

        self.steps += 1;
        self.failure = self.policy.failure().cloned().or(outcome.err());
        if self.steps >= limits::EPOCHS && !self.is_over() {
            let message = format!(
                "Stopped after {} epochs. Raise `epoch_ms` or shorten the work.",
                prose::whole(limits::EPOCHS as f64)
            );
            self.failure = Some(Problem::new(message));
        }
        frame
    }

    fn size_bytes(&self) -> usize {
        let (kernel, nodes) = (&self.kernel, self.kernel.machine.nodes.len());
        let pages = kernel.memory.size_bytes()
            + size_of_val(&kernel.marked_s[..])
            + size_of_val(&kernel.last_used_s[..]);
        let driver = if let Driver::Replayed(replayed) = &self.driver { replayed.size_bytes() } else { 0 };
        let threads = kernel.layout.threads.len() * (256 + 8 * nodes);
        pages
            + driver
            + threads
            + 8 * nodes * nodes
            + 128 * kernel.machine.links.len()
            + self.policy.size_bytes()
    }
}
