//! All that one run depends on: its hardware, its work, and its scheduler over time.

use crate::alone::Alone;
use crate::cores::List;
use crate::programs::Program;
use crate::request::Clock;
use crate::schedulers::{self, Entry};
use crate::spec::Keys;
use crate::system::System;
use numalab_base::{Problem, Result};
use numalab_lab::period::{self, Chosen, Settings};
use numalab_lab::scenario::spec::ScenarioSpec;
use numalab_lab::{Parameters, variant};
use serde_json::{Map, Value};
use std::rc::Rc;

#[derive(Clone)]
pub enum Work {
    /// They run for a fixed time.
    Programs { programs: Rc<[Program]>, duration_us: u64, alone: Rc<Alone> },
    /// It runs until all is served.
    List(List),
}

pub type Plan = variant::Plan<Scheduling>;

#[derive(Clone)]
pub struct Fixed {
    pub seed: u64,
    /// At clock 0, without work.
    pub hardware: System,
    pub work: Work,
    /// Equal for plans that do the same work.
    pub work_id: String,
    /// Of the sources of requests.
    pub names: Vec<String>,
    /// A microsecond, or for typed requests one clock.
    pub step_clocks: Clock,
}

impl Fixed {
    pub fn is_typed(&self) -> bool {
        self.step_clocks == 1
    }

    /// The player's time. It counts a clock of typed requests as a second, and numbers it as a step.
    pub fn played(&self, clocks: Clock) -> f64 {
        if self.is_typed() { clocks as f64 } else { self.seconds(clocks) }
    }

    pub fn seconds(&self, clocks: Clock) -> f64 {
        clocks as f64 / (self.hardware.channel().timing.mhz as f64 * 1e6)
    }
}

#[derive(Clone)]
pub struct Scheduling {
    pub scheduler: &'static Entry,
    pub parameters: Parameters,
}

impl Scheduling {
    pub fn new(scheduler: &'static Entry) -> Self {
        Self { scheduler, parameters: Parameters::defaults(&scheduler.info) }
    }

    pub fn system(&self, keys: &Keys) -> Result<System> {
        System::new(keys, self.scheduler, &self.parameters)
    }
}

impl Settings for Scheduling {
    type Keys = Keys;
    type Fixed = Fixed;
    type Context<'a> = ();
    const EVENT_KEYS: &str = "`policy` or `parameters`";

    fn chosen(&self) -> Chosen<'_> {
        Chosen::plain(&self.scheduler.info, Some(&self.parameters))
    }

    fn set_keys(&mut self, _: &Keys, _: &ScenarioSpec<Keys>, _: ()) -> Result<()> {
        Err(Problem::new("only the scheduler and its parameters can change in mid-run")
            .hint(period::FROM_THE_START))
    }

    fn swap_policy(&mut self, typed: &str) -> Result<()> {
        schedulers::named(typed).map(|scheduler| *self = Self::new(scheduler))
    }

    fn set_parameters(&mut self, values: &Map<String, Value>) -> Result<()> {
        self.parameters.update(&self.scheduler.info, values)
    }
}
