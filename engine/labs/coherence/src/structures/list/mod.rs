//! The paper's linked list, a line of code at a time.

mod board;
mod evictions;
mod fingerprint;
mod line_narration;
mod listing;
mod moves;
mod narration;
mod program;
mod run;
mod search;
mod world;

use super::StructureSpec;
use crate::setting::Setting;
use crate::views::Search;
use crate::work::{Job, Work};
use moves::Move;
use numalab_base::{Problem, Result, Task, prose};
use program::Program;
use std::rc::Rc;

/// A seeded run that may take more steps does not list them.
const FOLLOWED_STEPS: usize = 1000;
/// Nearly all are idle, between one step and the next timer.
const MOST_EPOCHS: f64 = 2e6;

pub struct List {
    program: Rc<Program>,
    script: Option<Vec<Move>>,
    evictions: bool,
    seed: u64,
}

impl List {
    pub fn new(spec: &StructureSpec, sockets: usize, seed: u64) -> Result<Self> {
        let program = Rc::new(Program::read(spec)?);
        let script = spec.steps.as_ref().map(|text| moves::read(text, &program, sockets));
        let script = script.transpose().map_err(|problem| problem.under("steps"))?;
        Ok(Self { program, script, evictions: spec.evictions, seed })
    }

    fn most_seeded_steps(&self) -> usize {
        self.program.operation_count() * self.program.longest_operation_steps()
    }

    fn is_followed(&self) -> bool {
        self.script.is_some() || self.most_seeded_steps() <= FOLLOWED_STEPS
    }
}

impl Job for List {
    fn label(&self) -> String {
        let (keys, threads) = (self.program.keys.len() as f64, self.program.threads.len() as f64);
        format!("A list of {} and {}", prose::counted(keys, "key"), prose::counted(threads, "thread"))
    }

    fn epoch_ns(&self, _: &Setting) -> f64 {
        let beats = if self.is_followed() { 1 } else { self.most_seeded_steps().div_ceil(FOLLOWED_STEPS) };
        beats as f64 * self.program.step_ns
    }

    fn start(self: Rc<Self>, setting: Setting) -> Box<dyn Work> {
        Box::new(run::ListRun::new(self, setting))
    }

    fn size_bytes(&self) -> usize {
        size_of::<Self>() + self.script.as_ref().map_or(0, |script| size_of_val(&script[..]))
    }

    fn check(&self, setting: &Setting) -> Result<()> {
        let ticks = match &self.script {
            Some(script) => script.iter().filter(|&&next| next == Move::Tick).count() as f64,
            None => run::TICK_SHARE * self.most_seeded_steps() as f64 + run::PATIENCE_PERIODS as f64,
        };
        if ticks * setting.period_ns() / self.epoch_ns(setting) > MOST_EPOCHS {
            let period = prose::duration(setting.period_ns() / 1e9);
            let message = format!("these steps are too short to follow through so many periods of {period}");
            return Err(Problem::at_key("workload.step_us", message).hint("Raise it, or shorten the period."));
        }
        Ok(())
    }

    fn search(self: Rc<Self>, setting: Setting) -> Result<Task<Search>> {
        let start = world::World::new(self.program.clone(), setting);
        let evicts = self.evictions || evictions::are_forced(&start);
        let mut explorer = search::Explorer::new(start, evicts);
        Ok(Box::new(move || Ok(explorer.advance())))
    }
}
