//! What a workload gives the lab. Runs, frames, metrics and studies follow from it.

use crate::rack::Rack;
use crate::setting::Setting;
use crate::views::{Board, CoherenceResult, RuntimeView, Search};
use dyn_clone::DynClone;
use numalab_base::{Problem, Result, Task};
use numalab_lab::RunEvent;
use std::rc::Rc;

/// A workload before any scheme runs it. Variants share one.
pub trait Job {
    /// Such as "PageRank on 280,000 edges".
    fn label(&self) -> String;
    /// The modelled time of one step. It sets how often a run is looked at, and nothing that happens in it.
    /// A run should take some hundreds of steps, and each a few milliseconds at most to compute.
    fn epoch_ns(&self, setting: &Setting) -> f64;
    fn start(self: Rc<Self>, setting: Setting) -> Box<dyn Work>;
    /// Roughly what it occupies.
    fn size_bytes(&self) -> usize;

    /// The setting that it runs under, where it scales the scenario's period or caches to its own size.
    fn scale(&self, setting: Setting) -> Setting {
        setting
    }

    /// Refuses a setting that it cannot run under, or not within the limits.
    fn check(&self, _setting: &Setting) -> Result<()> {
        Ok(())
    }

    /// Of 4 KiB, that a trace touches.
    fn pages(&self) -> u32 {
        0
    }

    /// As [`Findings::writes_unknown`].
    fn writes_unknown(&self) -> bool {
        false
    }

    /// Assumptions made, and what the input cannot tell. The weightiest comes first.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    fn search(self: Rc<Self>, _setting: Setting) -> Result<Task<Search>> {
        Err(Problem::new("only the linked list is small enough to search"))
    }
}

/// A workload under way. A clone goes on exactly as the original does.
pub trait Work: DynClone {
    fn rack(&self) -> &Rack;
    fn rack_mut(&mut self) -> &mut Rack;
    /// Does all that begins before `until_ns`, and adds to `events` what a timeline should show of it.
    fn advance(&mut self, until_ns: f64, events: &mut Vec<RunEvent>);
    /// Set once it is over.
    fn ending(&self) -> Option<Ending>;
    /// From 0 to 1.
    fn progress(&self) -> f64;
    /// So far. It is asked at every step.
    fn findings(&self) -> Findings;
    /// Roughly what a clone occupies besides its rack.
    fn size_bytes(&self) -> usize;

    /// Fills in its own parts of a finished run's result.
    fn describe(&self, _result: &mut CoherenceResult) {}

    /// Such as "Iteration 3: gather".
    fn phase(&self) -> Option<String> {
        None
    }

    fn board(&self) -> Option<Board> {
        None
    }

    /// Adds freed objects and readers to the clocks and modification queues.
    fn describe_runtime(&self, _runtime: &mut RuntimeView) {}
}

dyn_clone::clone_trait_object!(Work);

#[derive(Debug, Clone, PartialEq)]
pub struct Ending {
    pub time_ns: f64,
    /// Why it stopped before its work was done.
    pub failure: Option<String>,
}

/// What the memory alone cannot tell. `None` is what this workload does not have, or cannot know.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Findings {
    pub resolution_failures: Option<f64>,
    pub dangling_references: Option<f64>,
    pub type_inconsistencies: Option<f64>,
    pub lost_updates: Option<f64>,
    /// Stale reads that were older than the scheme is meant to allow.
    pub reads_beyond_bound: Option<f64>,
    /// What the scheme promises, worked out from the setting and the workload's size, never from the ages seen.
    pub staleness_bound_ns: Option<f64>,
    /// Freed, and not yet fit for reuse.
    pub held_back_bytes: Option<f64>,
    /// Lookups and updates, loads, edges gathered or accesses replayed.
    pub operations: f64,
    pub iterations: Option<f64>,
    /// The sum of the ranks' distances from the exact ones.
    pub rank_error: Option<f64>,
    /// The sockets' time that `Counts::flushing_ns` is a share of, if not all sockets work all the time.
    pub busy_ns: Option<f64>,
    /// The trace does not have both reads and writes, so nothing that depends on the two is known.
    pub writes_unknown: bool,
    /// The run is played in slow motion, so its run time and throughput say nothing.
    pub untimed: bool,
    /// The run keeps a trace's own times under every scheme, so it has no run time or throughput of its own.
    pub paced_by_trace: bool,
}
