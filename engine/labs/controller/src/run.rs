//! A run in steps.

use crate::controller::Issued;
use crate::metrics::{self, Figures};
use crate::plan::{Plan, Work};
use crate::system::System;
use numalab_base::ratio;
use numalab_lab::{Simulation, playback};
use std::collections::VecDeque;
use std::rc::Rc;

/// Enough for the timing diagram, and for all the commands of typed requests.
const KEPT_COMMANDS: usize = 256;

#[derive(Clone)]
pub struct Run {
    pub plan: Rc<Plan>,
    pub system: System,
    /// The latest, oldest first.
    pub commands: VecDeque<Issued>,
    steps: u64,
    period: usize,
}

impl Run {
    pub(crate) fn figures(&self) -> Figures {
        metrics::so_far(&self.system, self.plan.seconds(self.system.now), self.slowdowns())
    }

    /// By program: its instructions alone over those that it has run here in the same time. A list has none.
    pub fn slowdowns(&self) -> Vec<Option<f64>> {
        let Work::Programs { alone, .. } = &self.plan.work else { return Vec::new() };
        let shared = self.system.cores.iter().map(|core| core.instructions(self.system.now));
        shared
            .enumerate()
            .map(|(program, shared)| ratio(alone.instructions(program, self.steps), shared))
            .collect()
    }
}

/// A frame has the figures of the whole run so far.
impl playback::Frame for Figures {
    fn merge(&mut self, later: &Self) {
        *self = *later;
    }

    fn value_count(&self) -> usize {
        self.0.len()
    }
}

impl Simulation for Run {
    type Plan = Plan;
    type Frame = Figures;

    fn new(plan: Rc<Plan>) -> Self {
        let system = match &plan.work {
            Work::Programs { programs, .. } => plan.hardware.running(programs.iter().enumerate(), plan.seed),
            Work::List(list) => plan.hardware.offering(list.clone()),
        };
        Self { plan, system, commands: VecDeque::new(), steps: 0, period: 0 }
    }

    fn time_s(&self) -> f64 {
        self.plan.played(self.system.now)
    }

    fn progress(&self) -> f64 {
        match &self.plan.work {
            Work::Programs { duration_us, .. } => self.steps as f64 / *duration_us as f64,
            Work::List(list) => self.system.offered as f64 / list.count() as f64,
        }
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn is_over(&self) -> bool {
        match self.plan.work {
            Work::Programs { duration_us, .. } => self.steps >= duration_us,
            Work::List(_) => self.system.is_done(),
        }
    }

    fn step(&mut self) -> Figures {
        let has_begun = |at_s: f64| playback::steps_through(at_s, self.plan.epoch_s) <= self.steps + 1;
        while let Some(period) =
            self.plan.periods.get(self.period + 1).filter(|period| has_begun(period.at_s))
        {
            let scheduler = (period.scheduler.build)(&period.parameters, self.system.channel());
            self.system.controller.swap_scheduler(scheduler);
            self.period += 1;
        }
        self.steps += 1;
        self.system.run_until(self.steps * self.plan.step_clocks, |issued| {
            if self.commands.len() == KEPT_COMMANDS {
                self.commands.pop_front();
            }
            self.commands.push_back(*issued);
        });
        self.figures()
    }

    fn size_bytes(&self) -> usize {
        self.system.size_bytes()
    }
}
